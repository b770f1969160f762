"""The kernels on each target, pushing, and the memory of a window and a query."""

from harness import Bench, Table

QUICK = "--benchmark_min_time=0.05"


def run(bench: Bench) -> None:
    rates: dict[str, dict[str, float]] = {}
    for result in bench.google_benchmark("kernels_bench", QUICK):
        kernel, target = result["name"].split("/")
        rates.setdefault(kernel, {})[target] = result["items_per_second"] / 1e9
    targets = list(dict.fromkeys(target for row in rates.values() for target in row))
    table = Table("Kernels, in words or numbers a nanosecond", "kernel", *targets)
    for kernel, row in rates.items():
        table.row(kernel, *(row.get(target, "") for target in targets))

    table = Table("Push", "input / window", "millions a second", "window, MB")
    for result in bench.google_benchmark("push_bench", QUICK):
        table.row(result["name"], result["items_per_second"] / 1e6, result["bytes"] / 1e6)

    table = Table(
        "Mining T5.I4, window 20,000", "kind", "count", "threads", "patterns", "ms", "query, MB"
    )
    for result in bench.google_benchmark("mine_bench", QUICK):
        kind, count, _, threads = result["name"].split("/")[0].split()
        patterns = int(result["patterns"])
        table.row(kind, count, threads, patterns, result["real_time"], result["bytes"] / 1e6)
