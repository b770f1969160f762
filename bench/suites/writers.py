"""What each output format adds to counting the same patterns, beside copying as many bytes."""

import subprocess

from harness import Argument, Bench, Table, best_of

FORMATS = ("fimi", "spmf", "csv", "jsonl", "table")


def printed_bytes(bench: Bench, *arguments: Argument) -> int:
    with subprocess.Popen(bench.command("miner", arguments), stdout=subprocess.PIPE) as process:
        return int(subprocess.check_output(["wc", "-c"], stdin=process.stdout))


def copy_seconds(size: int) -> float:
    """Copies `size` bytes, a piece at a time, between two buffers that stay in cache."""
    source, target = memoryview(bytes(1 << 18)), memoryview(bytearray(1 << 18))

    def copy() -> None:
        for _ in range(size // len(source)):
            target[:] = source

    return best_of(copy)[0]


def time_formats(bench: Bench, table: Table, name: str, *query: Argument) -> None:
    counting, rows = bench.time_summary(*query)
    for form in FORMATS:
        seconds = bench.time_miner(*query, "--output", form)
        size = printed_bytes(bench, *query, "--output", form)
        per_row = (counting, seconds, copy_seconds(size))
        table.row(name, rows, form, size / rows, *(1e9 * each / rows for each in per_row))
    page = bench.scratch / "page.html"
    seconds = bench.time_miner(*query, "--summary", "--html", page)
    size = page.stat().st_size
    table.row(name, rows, "html", size / rows, 1e9 * counting / rows, 1e9 * seconds / rows, "")


def time_keys(bench: Bench) -> None:
    table = Table(
        "Keyed windows: milliseconds, whole process", "keys", "report", "one thread", "all"
    )
    source = bench.generated("keyed.dat", "baskets", "--count", 100_000, "--length", 10)
    path = bench.scratch / "keyed.csv"
    columns = ("--item", "i", "--group", "t", "--time", "t", "--key", "k")
    reports = ("--min-count 2 --kind closed", "--min-count 4 --span 10h --every 1h")
    for keys in (100, 10_000):
        rows = (
            f"{1_700_000_000 + at},{at * 7919 % keys},{item}\n"
            for at, basket in enumerate(source.read_text().splitlines())
            for item in basket.split()
        )
        path.write_text("t,k,i\n" + "".join(rows))
        for report in reports:
            command = (
                "itemsets",
                str(path),
                *columns,
                *report.split(),
                "--output",
                "jsonl",
                "--threads",
            )
            table.row(keys, f"`{report}`", *(1e3 * bench.time_miner(*command, n) for n in (1, 0)))


def run(bench: Bench) -> None:
    table = Table(
        "Writers: nanoseconds a row, whole process, one thread, to /dev/null",
        *("input", "rows", "format", "bytes a row", "counting", "printing", "copying the bytes"),
    )
    dense = bench.generated(
        "dense.dat", "baskets", "--count", 2000, "--items", 60, "--length", 40, "--patterns", 50
    )
    for count in (250, 120):
        query = (dense, "--min-count", count, "--threads", 1)
        time_formats(bench, table, "closed sets", "itemsets", *query, "--kind", "closed")
    for count in (600, 410):
        query = (dense, "--min-count", count, "--threads", 1)
        time_formats(bench, table, "rules", "rules", *query)

    time_keys(bench)

    table = Table(
        "A report at every slide: nanoseconds a report, whole process",
        *("reports", "report", "format", "time"),
    )
    for reports in (500_000, 5_000_000):
        stream = bench.generated(f"symbols{reports}.txt", "symbols", "--count", reports)
        slide = ("repeats", stream, "--window", 3000, "--every", 1, "--min-count", 30)
        for report, form in (("--changes", "fimi"), ("--changes", "jsonl"), ("--summary", "jsonl")):
            seconds = bench.time_miner(*slide, report, "--output", form)
            table.row(reports, report, form, 1e9 * seconds / reports)
