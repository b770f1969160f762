"""What a host relies on: ingest beside a query, prompt ends, bounded memory, and a soak."""

import json
import os
import subprocess
import time
from typing import Any

from harness import Argument, Bench, Table


def results(bench: Bench, part: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in bench.output("service_bench", part).splitlines()]


def ingest(bench: Bench) -> None:
    table = Table(
        "Single pushes, alone and beside a thread that asks for closed patterns without pause",
        *("case", "alone, M/s", "beside, M/s", "kept", "99.99% alone, µs", "beside, µs"),
    )
    for row in results(bench, "ingest"):
        rates = (row["alone"] / 1e6, row["beside"] / 1e6, f"{row['beside'] / row['alone']:.0%}")
        table.row(row["name"], *rates, 1e6 * row["wait_alone"], 1e6 * row["wait_beside"])


def deadlines(bench: Bench) -> None:
    rows: dict[str, dict[str, float]] = {}
    for row in results(bench, "deadlines"):
        rows.setdefault(row["window"], {})[row["question"]] = 1e3 * row["longest"]
    table = Table(
        "The longest that a cancellation could wait, in ms",
        *("window", "all", "closed", "maximal", "top 1,000,000", "standing", "rules or predict"),
    )
    for window, waits in rows.items():
        table.row(window, *waits.values())


def run_to_a_limit(bench: Bench, *arguments: Argument) -> tuple[int, float, float]:
    """The exit status, the seconds, and the most resident megabytes."""
    start = time.perf_counter()
    command = bench.command("miner", arguments)
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def explosions(bench: Bench) -> None:
    wide, periodic = bench.scratch / "wide.dat", bench.scratch / "periodic.txt"
    wide.write_text(" ".join(map(str, range(675))))
    periodic.write_text("a b c d e f g\n" * 150_000)
    cases: dict[str, tuple[Argument, ...]] = {
        "one record of 675 items": ("itemsets", wide, "--min-count", 1),
        "rules from its closed set": ("rules", wide, "--min-count", 1, "--kind", "closed"),
        "a million periodic symbols": ("repeats", periodic, "--min-count", 2),
        "their closed repeats": ("repeats", periodic, "--min-count", 2, "--kind", "closed"),
    }
    if chess := bench.real("fimi/chess.dat"):
        for kind in ("all", "closed"):
            cases[f"chess at 2, {kind}"] = ("itemsets", chess, "--min-count", 2, "--kind", kind)
        cases["chess at 2, rules"] = ("rules", chess, "--min-count", 2)
    table = Table(
        "Exploding queries, by default and with --max-memory 100M",
        *("query", "output", "status", "seconds", "MB", "status at 100M", "seconds", "MB"),
    )
    for name, query in cases.items():
        for form in ("table", "jsonl"):
            by_default = run_to_a_limit(bench, *query, "--output", form)
            bounded = run_to_a_limit(bench, *query, "--output", form, "--max-memory", "100M")
            table.row(name, form, *by_default, *bounded)


def soak(bench: Bench) -> None:
    table = Table(
        "A soak with items that never return, in a window of 20,000 with a standing query",
        *("stream", "events", "seconds", "resident MB after 1%", "at the end"),
    )
    for row in results(bench, "soak"):
        table.row(row["name"], row["events"], row["seconds"], row["early"] / 1e6, row["late"] / 1e6)


def run(bench: Bench) -> None:
    ingest(bench)
    deadlines(bench)
    explosions(bench)
    soak(bench)
