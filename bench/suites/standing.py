"""Standing queries through the app, reading and printing included, beside mining each window."""

import math
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Argument, Bench, Table, best_of, require_equal
from suites._baskets import KINDS, pyfim, quest, survey

SEARCHES = 16


@dataclass
class Stream:
    command: str
    path: Path
    window: int
    count: int

    def __str__(self) -> str:
        return f"{self.path.stem}, {self.window:,}, {self.count:,}"

    def lines(self) -> list[str]:
        return self.path.read_text().splitlines()

    def symbols(self) -> list[str]:
        if self.path.suffix == ".fa":
            return list("".join(self.lines()[1:]).upper())
        return self.path.read_text().split()

    def slides(self) -> int:
        return len(self.symbols() if self.command == "repeats" else self.lines()) - self.window + 1

    def query(self, kind: str) -> list[Argument]:
        threshold: list[Argument] = ["--min-count", self.count] if self.count else []
        return [self.command, self.path, "--window", self.window, "--kind", kind, *threshold]

    def replay(self, kind: str, every: int = 1) -> list[Argument]:
        reports: list[Argument] = ["--every", every, "--changes", "--output", "jsonl"]
        return [*self.query(kind), *reports, "--threads", 1]


def real(bench: Bench, command: str, *cases: tuple[str, int, int]) -> Iterator[Stream]:
    for name, window, count in cases:
        if path := bench.real(name):
            yield Stream(command, path, window, count)


def timed(bench: Bench, arguments: list[Argument], limit: float = 600) -> float:
    """Seconds for the whole process, or infinity past `limit`."""
    command = ["timeout", f"{limit:.3f}", *bench.command("miner", arguments)]
    seconds, status = best_of(lambda: subprocess.call(command, stdout=subprocess.DEVNULL), 3, 0.4)
    if status not in (0, 124):
        raise SystemExit(f"{command} failed")
    return math.inf if status else seconds


def last_count(bench: Bench, stream: Stream, kind: str) -> int:
    """The size of the last answer, by adding up the changes of every slide."""
    lines = bench.output("miner", *stream.replay(kind))
    return lines.count('"change":"entered"') - lines.count('"change":"left"')


def repeats(bench: Bench, streams: list[Stream]) -> None:
    table = Table(
        "Repeats on every slide: ns a slide, and the gain on a suffix array for each window",
        *("stream, window, count", "suffix array, µs"),
        *(column for kind in KINDS for column in (kind, "gain")),
    )
    for stream in streams:
        symbols = stream.symbols()
        codes = {symbol: code for code, symbol in enumerate(sorted(set(symbols)), 1)}
        text = bench.scratch / "symbols.bin"
        text.write_bytes(bytes(map(codes.__getitem__, symbols)))
        (peer,) = bench.google_benchmark(
            "standing_bench", "--benchmark_min_time=0.2", text, stream.window, stream.count
        )
        require_equal(str(stream), last_count(bench, stream, "all"), peer["last_patterns"])
        slides = len(symbols) - stream.window + 1
        times = [timed(bench, stream.replay(kind)) / slides * 1e9 for kind in KINDS]
        cells = (cell for time in times for cell in (time, peer["real_time"] / time))
        table.row(stream, peer["real_time"] / 1e3, *cells)


def itemsets(bench: Bench, title: str, streams: list[Stream], kinds: list[str]) -> None:
    table = Table(
        f"{title} on every slide: µs a slide, and the gain on pyfim for each window",
        "stream, window, count",
        *(column for kind in kinds for column in (kind, "pyfim", "gain")),
    )
    for stream in streams:
        lines = stream.lines()
        slides = len(lines) - stream.window + 1
        windows = [
            [list(map(int, line.split())) for line in lines[start : start + stream.window]]
            for start in (0, slides // 2, slides - 1)
        ]
        cells: list[float] = []
        for kind in kinds:
            results = [pyfim(window, stream.count, kind) for window in windows]
            if kind == "closed":
                require_equal(str(stream), last_count(bench, stream, kind), results[-1][1])
            peer = sum(seconds for seconds, _ in results) / len(results)
            ours = timed(bench, stream.replay(kind)) / slides
            cells += [ours * 1e6, peer * 1e6, peer / ours]
        table.row(stream, *cells)


def other_queries(bench: Bench, streams: list[Stream]) -> None:
    table = Table(
        "Other queries for closed patterns on every slide: µs a slide",
        *(
            "stream, window, count",
            "as is",
            "`--top 20`",
            "`--top 200`",
            "`--top 500`",
            "`--max-length 2`",
        ),
    )
    for stream in streams:
        blind = Stream(stream.command, stream.path, stream.window, 0).replay("closed")
        given = stream.replay("closed")
        tops = ([*blind, "--top", top] for top in (20, 200, 500))
        runs = (given, *tops, [*given, "--max-length", 2])
        slides = stream.slides()
        table.row(stream, *(timed(bench, arguments) / slides * 1e6 for arguments in runs))


def automatic(bench: Bench, cases: list[tuple[Stream, str]]) -> None:
    shares = (1000, 100, 30, 10, 3, 1)
    table = Table(
        "The time of `auto` over that of the better fixed strategy, by `--every`",
        *("stream, window, count", "kind", "1", *(f"window/{share}" for share in shares)),
    )
    for stream, kind in cases:
        cells = []
        for every in (1, *(stream.window // share for share in shares)):
            replay = [*stream.replay(kind, every), "--strategy"]
            auto = timed(bench, [*replay, "auto"])
            # A strategy that takes clearly longer is stopped.
            fixed = (timed(bench, [*replay, way], 1.2 * auto) for way in ("remine", "incremental"))
            best = min(fixed)
            cells.append(auto / best if math.isfinite(best) else "< 0.84")
        table.row(stream, kind, *cells)


def corners(bench: Bench, title: str, cases: list[tuple[Stream, str]]) -> None:
    """Counts alone, since the changes of some fill gigabytes. The last is checked by a search."""
    table = Table(
        f"{title} on every slide, with `--summary`",
        *("stream, window, count", "kind", "patterns", "search, µs", "slide, µs", "gain"),
    )
    for stream, kind in cases:
        query = [*stream.query(kind), "--threads", 1]
        slides = stream.slides()
        _, patterns = bench.time_summary(*query)
        seconds, tracked = bench.time_summary(*query, "--every", 1)
        require_equal(str(stream), tracked, patterns)
        # What more searches add to the same replay, spread over the stream.
        remine = [*query, "--summary", "--strategy", "remine"]
        searching = timed(bench, [*remine, "--every", slides // SEARCHES]) - timed(bench, remine)
        search, slide = searching / SEARCHES * 1e6, seconds / slides * 1e6
        table.row(stream, kind, patterns, search, slide, search / slide)


def cycle(bench: Bench, length: int, interrupted_every: int) -> Path:
    """A retry loop of seven events, which another event interrupts now and then."""
    path = bench.scratch / f"cycle{length // 1000}K.txt"
    events = ("x" if i % interrupted_every == 0 else str(i % 7) for i in range(length))
    path.write_text(" ".join(events))
    return path


def hard_itemsets(bench: Bench) -> None:
    shape: list[Argument] = ["--length", 8, "--pattern-length", 3, "--items", 100_000]
    many = bench.generated(
        "T8I3N100K.dat", "baskets", *shape, "--patterns", 30_000, "--count", 150_000
    )
    streams = [Stream("itemsets", many, 100_000, 5)]
    streams += real(bench, "itemsets", ("fimi/retail.dat", 50_000, 5))
    corners(bench, "Itemsets of many items", [(each, "closed") for each in streams])
    closed = real(bench, "itemsets", ("fimi/retail.dat", 5000, 2), ("fimi/mushroom.dat", 1000, 5))
    cases = [(each, "closed") for each in closed]
    cases += [
        (each, "maximal") for each in real(bench, "itemsets", ("fimi/kosarak70k.dat", 20_000, 20))
    ]
    if cases:
        corners(bench, "Itemsets at low thresholds", cases)


def retry_loops(bench: Bench) -> None:
    streams = [Stream("repeats", cycle(bench, 300_000, 50_021), 100_000, 10)]
    log = "events/hadoop.txt"
    streams += real(bench, "repeats", (log, 3000, 30), (log, 100_000, 1000))
    corners(
        bench, "Retry loops", [(each, kind) for each in streams for kind in ("closed", "maximal")]
    )


def run(bench: Bench) -> None:
    path = bench.generated("I100P100.txt", "symbols", "--count", 3_000_000)
    symbols = Stream("repeats", path, 3000, 30)
    genomes = real(bench, "repeats", ("dna/sc84.fa", 3000, 30), ("dna/sc84.fa", 10**6, 10**4))
    repeats(bench, [symbols, Stream("repeats", path, 10**6, 10**4), *genomes])

    baskets = Stream("itemsets", quest(bench, 5, 4, 1000, 300_000), 20_000, 20)
    sparse = list(
        real(
            bench, "itemsets", ("fimi/T10I4D100K.dat", 20_000, 20), ("fimi/retail.dat", 20_000, 20)
        )
    )
    itemsets(bench, "Sparse itemsets", [baskets, *sparse], list(KINDS))
    dense = [Stream("itemsets", survey(bench, 6000, 20, seed=4), 2000, 600)]
    dense += real(
        bench, "itemsets", ("fimi/mushroom.dat", 1000, 100), ("fimi/chess.dat", 1000, 800)
    )
    itemsets(bench, "Dense itemsets", dense, ["closed", "maximal"])

    few = Stream("repeats", bench.generated("short.txt", "symbols", "--count", 300_000), 3000, 30)
    other_queries(bench, [few, *sparse[1:], *dense[:1]])
    short = Stream("itemsets", quest(bench, 5, 4, 1000, 100_000), 20_000, 20)
    periodic = Stream("repeats", cycle(bench, 20_000, 1009), 3000, 30)
    cases = [(short, "closed"), *((each, "closed") for each in dense[:2]), (dense[0], "maximal")]
    automatic(bench, [*cases, (symbols, "closed"), (periodic, "maximal")])
    hard_itemsets(bench)
    retry_loops(bench)
