import local_cluster
import pytest

# Jobs this short never pay for the optimising compiler, generated code or a second try.
JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
QUICK = {
    "spark.driver.extraJavaOptions": JAVA,
    "spark.executor.extraJavaOptions": JAVA,
    "spark.sql.codegen.wholeStage": "false",
    "spark.task.maxFailures": "1",
}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = local_cluster.start(tmp_path_factory.mktemp("spark"), 1024, QUICK)
    yield session
    session.stop()
