"""What every benchmark suite needs: inputs, timing, and tables of ratios."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Argument = str | int | float | Path

BUILD = Path(__file__).resolve().parents[1] / "build"


def best_of(work: Callable[[], T], runs: int = 5, seconds: float = 1.0) -> tuple[float, T]:
    """The least time of `runs` calls, or of fewer once `seconds` have passed, and the result."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) == runs or sum(times) >= seconds:
            return min(times), result


def geometric_mean(ratios: Iterable[float]) -> float:
    return statistics.geometric_mean(ratios)


def require_equal(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"{what}: libminer has {ours}, and the peer {theirs}")


class Table:
    """A Markdown table that is printed a row at a time."""

    def __init__(self, title: str, *columns: str) -> None:
        print(f"\n### {title}\n")
        self.row(*columns)
        self.row(*("---" for _ in columns))

    def row(self, *cells: object) -> None:
        print("| " + " | ".join(self.text(cell) for cell in cells) + " |", flush=True)

    @staticmethod
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
        return f"{cell:,}" if isinstance(cell, int) else str(cell)


@dataclass
class Timing:
    ms: float
    patterns: int


@dataclass
class Bench:
    programs: Path  # Holds `miner` and the Google Benchmark programs.
    data: Path  # Real data sets, which may be absent.
    scratch: Path  # For generated inputs.

    def real(self, name: str) -> Path | None:
        """A real data set, such as "fimi/chess.dat", or None after saying that it is absent."""
        if (self.data / name).exists():
            return self.data / name
        print(f"(skipping {name}, which is not in {self.data})")
        return None

    def generated(self, name: str, *arguments: Argument) -> Path:
        """The output of `miner generate`, in a file of that name."""
        path = self.scratch / name
        if not path.exists():
            path.write_text(self.output("miner", "generate", *arguments))
        return path

    def command(self, program: str, arguments: Sequence[Argument]) -> list[str]:
        return [str(self.programs / program), *map(str, arguments)]

    def output(self, program: str, *arguments: Argument) -> str:
        return subprocess.check_output(self.command(program, arguments), text=True)

    def time_miner(self, *arguments: Argument, runs: int = 5, seconds: float = 1.0) -> float:
        """Seconds for the whole process, with its output thrown away."""
        command = self.command("miner", arguments)
        call = partial(subprocess.check_call, command, stdout=subprocess.DEVNULL)
        return best_of(call, runs, seconds)[0]

    def time_summary(self, *arguments: Argument) -> tuple[float, int]:
        """Seconds for the whole process with --summary, and the last report's pattern count."""
        seconds, output = best_of(
            lambda: self.output("miner", *arguments, "--summary", "--output", "jsonl")
        )
        return seconds, int(json.loads(output.splitlines()[-1])["patterns"])

    def google_benchmark(self, program: str, *arguments: Argument) -> list[dict[str, Any]]:
        """The results of a Google Benchmark program, with its counters."""
        report = json.loads(self.output(program, "--benchmark_format=json", *arguments))
        return list(report["benchmarks"])

    def best_of_three(
        self, program: str, seconds: float, *arguments: Argument
    ) -> dict[str, Timing]:
        """For each case of a Google Benchmark program, the best of three runs of that long."""
        options = [f"--benchmark_min_time={seconds}", "--benchmark_repetitions=3"]
        results = self.google_benchmark(program, *options, *arguments)
        return {
            each["name"].removesuffix("/real_time"): Timing(
                each["real_time"] / 1e6, int(each.get("patterns", 0))
            )
            for each in sorted(results, key=lambda each: -(each["real_time"] or 0))
            if each["run_type"] == "iteration"
        }
