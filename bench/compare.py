"""Times libminer beside its peers, and prints the ratios as Markdown tables."""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import Bench

HERE = Path(__file__).resolve().parent


def main() -> None:
    suites = sorted(path.stem for path in (HERE / "suites").glob("[!_]*.py"))
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(suites)}; the default is all")
    parser.add_argument(
        "--data",
        type=Path,
        default=HERE.parent.parent / "shared" / "data",
        help="the folder of real data sets; without it, only generated inputs are timed",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.suite) - set(suites):
        parser.error(f"no suite is called {unknown.pop()}; there are {', '.join(suites)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(HERE.parent / "build" / "bin", arguments.data, Path(scratch))
        for name in arguments.suite or suites:
            print(f"\n## {name}")
            importlib.import_module(f"suites.{name}").run(bench)


if __name__ == "__main__":
    main()
