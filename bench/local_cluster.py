"""A Spark cluster of two worker processes on this machine, for tests and benchmarks."""

import os
import sys
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession


def start(scratch: Path, megabytes: int, more: dict[str, str]) -> SparkSession:
    """Everything listens on loopback alone, and writes under `scratch`."""
    # The workers keep their logs under SPARK_HOME, so they get one of their own.
    home = scratch / "home"
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    (home / "RELEASE").touch()
    os.environ.update(
        SPARK_HOME=str(home),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        SPARK_LOCAL_DIRS=str(scratch / "local"),
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.master.rest.enabled": "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.executor.memory": f"{megabytes}m",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
    }
    builder = SparkSession.builder.master(f"local-cluster[2,1,{megabytes}]")
    return builder.config(map=settings | more).getOrCreate()
