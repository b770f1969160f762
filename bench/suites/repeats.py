"""Repeats in one window beside a suffix array and an LCP pass, with counts checked."""

import random
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path

from harness import Bench, Table, Timing, require_equal

LARGE = 2_000_000
SMALL = 3_000
MILLION = 1_000_000


@dataclass
class Window:
    name: str
    bench: Bench
    path: Path

    def time(self, min_count: int, pattern: str) -> dict[str, Timing]:
        """The best of three for each case of repeats_bench whose name matches."""
        chosen = f"--benchmark_filter=^({pattern})/real_time"
        return self.bench.best_of_three("repeats_bench", 0.03, chosen, self.path, min_count)


def window(bench: Bench, name: str, sequences: Iterable[Iterable[Hashable]], size: int) -> Window:
    """The first `size` symbols and boundaries. Symbols past the baseline's 255 are made one."""
    numbers: dict[Hashable, int] = {}

    def symbols() -> Iterator[int]:
        for sequence in sequences:
            yield from (min(numbers.setdefault(each, len(numbers) + 1), 255) for each in sequence)
            yield 0

    path = bench.scratch / f"{name} {size}"
    path.write_bytes(array("I", islice(symbols(), size)))
    return Window(name, bench, path)


def genome(bench: Bench, size: int) -> Window:
    if path := bench.real("dna/sc84.fa"):
        return window(bench, "sc84", ["".join(path.read_text().splitlines()[1:]).upper()], size)
    return window(bench, "random bases", [random.Random(1).choices("ACGT", k=size)], size)


def logs(bench: Bench, size: int) -> Iterator[Window]:
    """The logs are shorter than a large window, so they are repeated or their sessions redrawn."""
    for name in ("hdfs", "hadoop"):
        if not (path := bench.real(f"events/{name}.txt")):
            continue
        sessions = [line.split() for line in path.read_text().splitlines()]
        yield window(bench, f"{name}, sessions", cycle(sessions), size)
        if size == LARGE:
            yield window(bench, f"{name}, joined", [chain.from_iterable(cycle(sessions))], size)
            drawn = random.Random(1).choices(sessions, k=size // 10)
            yield window(bench, f"{name}, redrawn and joined", [chain.from_iterable(drawn)], size)


def windows(bench: Bench, size: int) -> list[Window]:
    quest = bench.generated("symbols.txt", "symbols", "--count", LARGE, "--items", 100)
    generated = window(bench, "Quest, 100 symbols", [quest.read_text().split()], size)
    return [genome(bench, size), *logs(bench, size), generated]


def awkward(bench: Bench) -> Iterator[Window]:
    """Shapes that are neither random nor plainly periodic."""
    chance = random.Random(1)
    text = chance.choices(range(100), k=LARGE // 4)
    yield window(bench, "four copies of a text", [text * 4], LARGE)
    loop = (chance.randrange(100) if chance.random() < 0.01 else i % 50 for i in range(LARGE))
    yield window(bench, "a loop with 1% noise", [loop], LARGE)
    runs = ([chance.randrange(20)] * min(int(chance.paretovariate(0.5)), 3000) for _ in cycle("."))
    yield window(bench, "long runs of 20 symbols", [chain.from_iterable(runs)], LARGE)


def beside_suffix_array(title: str, inputs: Sequence[Window], min_counts: Sequence[int]) -> None:
    table = Table(
        f"{title}, as a multiple of the speed of a suffix array and LCP",
        *("data", "count", "closed", "suffix array, ms", "count all", "count closed"),
        *("collect closed", "collect maximal", "two threads over one"),
    )
    columns = ["count/all/1", "count/closed/1", "mine/closed/1", "mine/maximal/1"]
    for each in inputs:
        for min_count in min_counts:
            times = each.time(min_count, "|".join(["suffix_array", "mine/closed/2", *columns]))
            theirs, closed = times["suffix_array"], times["mine/closed/1"]
            require_equal(each.name, times["count/all/1"].patterns, theirs.patterns)
            ratios = [theirs.ms / times[column].ms for column in columns]
            ratios.append(closed.ms / times["mine/closed/2"].ms)
            table.row(each.name, min_count, closed.patterns, theirs.ms, *ratios)


def periodic(bench: Bench) -> None:
    table = Table(
        "Counting closed repeats in a million periodic symbols, as a multiple of a genome's time",
        *("count", "genome, ms", "one symbol", "a cycle of seven"),
    )
    inputs = [genome(bench, MILLION)]
    inputs += [window(bench, f"period {n}", [cycle(range(n))], MILLION) for n in (1, 7)]
    for min_count in (2, 10, 100):
        usual, *others = (each.time(min_count, "count/closed/1").popitem()[1].ms for each in inputs)
        table.row(min_count, usual, *(ms / usual for ms in others))


def pruning(inputs: Sequence[Window]) -> None:
    tops = [f"{kind}/{top}" for kind in ("all", "closed") for top in (20, 1000)]
    table = Table(
        "The time of `top` over that with the right threshold, and of a filter over none",
        *("data", *(f"top {top}" for top in tops), "`with` the median symbol", "`max_length` 3"),
    )
    for each in inputs:
        times = each.time(10, f"(top|told)/({'|'.join(tops)})|mine/closed/(1|with|short)")
        ratios = [times[f"top/{top}"].ms / times[f"told/{top}"].ms for top in tops]
        whole = times["mine/closed/1"].ms
        ratios += [times[f"mine/closed/{name}"].ms / whole for name in ("with", "short")]
        table.row(each.name, *ratios)


def run(bench: Bench) -> None:
    large = windows(bench, LARGE)
    beside_suffix_array("Two million symbols", [*large, *awkward(bench)], (2, 100))
    beside_suffix_array("Three thousand symbols", windows(bench, SMALL), (30,))
    periodic(bench)
    pruning([each for each in large if "joined" not in each.name])
