"""What threads, `top` and the filters do to the time of an itemset query."""

import subprocess

from harness import Argument, Bench, Table, best_of
from suites._baskets import Case, quest, real


def twice_at_once(command: list[str]) -> None:
    for process in [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]:
        if process.wait() != 0:
            raise SystemExit(f"{command} failed")


def threads(bench: Bench, cases: list[Case]) -> None:
    table = Table(
        "Two threads beside two processes: closed sets, the whole process",
        *("data", "count", "output", "one thread, ms", "two threads", "two processes", "share"),
    )
    for case in cases:
        for output in (["--summary"], ["--output", "fimi"]):
            query: list[Argument] = ["itemsets", case.path, "--min-count", case.heavy]
            query += ["--kind", "closed", "--max-patterns", 0, *output, "--threads"]
            one = bench.time_miner(*query, 1)
            two = bench.time_miner(*query, 2)
            command = bench.command("miner", [*query, 1])
            pair = best_of(lambda: twice_at_once(command))[0] / 2  # noqa: B023
            name = output[-1].strip("-")
            table.row(
                case.path.stem, case.heavy, name, one * 1e3, one / two, one / pair, pair / two
            )


def top(bench: Bench, cases: list[Case]) -> None:
    sizes = (20, 1000, 100_000)
    table = Table(
        "`top` K closed sets, as a multiple of the time with the right threshold",
        *("data", *(f"{way}, {size:,}" for way in ("app", "`mine`") for size in sizes)),
    )
    for case in cases:
        timed = ("mine_bench", "--benchmark_min_time=0.05", case.path)
        tops = bench.google_benchmark(*timed, *(f"closed 0 {size} 1" for size in sizes))
        counts = [int(result["last_count"]) for result in tops]
        given = bench.google_benchmark(*timed, *(f"closed {count} 0 1" for count in counts))
        query: list[Argument] = ["itemsets", case.path, "--kind", "closed", "--threads", 1]
        app = (
            bench.time_miner(*query, "--top", size) / bench.time_miner(*query, "--min-count", count)
            for size, count in zip(sizes, counts, strict=True)
        )
        library = (a["real_time"] / b["real_time"] for a, b in zip(tops, given, strict=True))
        table.row(case.path.stem, *app, *library)


def filters(bench: Bench, cases: list[Case]) -> None:
    table = Table(
        "Filters prune: counting closed sets, the whole process, in ms",
        *("data", "count", "no filter", "`--with` one item", "`--max-length 2`"),
    )
    for case in cases:
        query: list[Argument] = ["itemsets", case.path, "--min-count", case.heavy]
        query += ["--kind", "closed", "--threads", 1]
        item = case.records()[0][0]
        options: tuple[list[Argument], ...] = ([], ["--with", item], ["--max-length", 2])
        times = (bench.time_summary(*query, *each)[0] * 1e3 for each in options)
        table.row(case.path.stem, case.heavy, *times)


def run(bench: Bench) -> None:
    heavy = {"chess": 900, "connect": 7000, "retail": 2, "T10I4D100K": 2, "kosarak70k": 40}
    cases = list(real(bench, {name: (0, count) for name, count in heavy.items()}))
    cases.append(Case(quest(bench, 20, 6, 1000, 60_000), 0, 20))
    for part in (threads, top, filters):
        part(bench, cases)
