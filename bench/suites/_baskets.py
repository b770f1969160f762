"""The inputs and thresholds of the itemset suites, and their peer."""

import multiprocessing
import random
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import fim
from harness import Bench, best_of

KINDS = {"all": "s", "closed": "c", "maximal": "m"}
Records = list[list[int]]


@dataclass
class Case:
    path: Path
    light: int  # Thousands of patterns, as a service asks.
    heavy: int

    def records(self) -> Records:
        return [list(map(int, line.split())) for line in self.path.read_text().splitlines()]


def survey(bench: Bench, rows: int, questions: int, seed: int) -> Path:
    """Dense records like a census: each gives the answers of one of a few types, with noise."""
    chance = random.Random(seed)
    loyalty = [chance.uniform(0.55, 0.99) for _ in range(questions)]
    choices = [chance.choice([2, 3, 5, 10, 40]) for _ in range(questions)]

    def answer(question: int) -> int:
        return 40 * question + int(choices[question] * chance.random() ** 4)

    types = [[answer(question) for question in range(questions)] for _ in range(12)]
    path = bench.scratch / f"survey{rows}x{questions}.dat"
    with path.open("w") as file:
        for _ in range(rows):
            usual = enumerate(types[int(len(types) * chance.random() ** 2)])
            print(*(a if chance.random() < loyalty[q] else answer(q) for q, a in usual), file=file)
    return path


def quest(bench: Bench, length: int, pattern_length: int, items: int, count: int) -> Path:
    name = f"T{length}I{pattern_length}N{items}D{count // 1000}K.dat"
    shape = ["--length", str(length), "--pattern-length", str(pattern_length)]
    return bench.generated(name, "baskets", *shape, "--items", items, "--count", count)


def real(bench: Bench, thresholds: dict[str, tuple[int, int]]) -> Iterator[Case]:
    for name, (light, heavy) in thresholds.items():
        if path := bench.real(f"fimi/{name}.dat"):
            yield Case(path, light, heavy)


def tuned(bench: Bench) -> Iterator[Case]:
    """The cases that the search's constants were fitted on."""
    dense = {"chess": (2500, 1000), "mushroom": (1000, 5), "connect": (60000, 15000)}
    sparse = {"retail": (88, 4), "T10I4D100K": (500, 5), "kosarak70k": (300, 55)}
    yield from real(bench, dense | sparse)
    yield Case(quest(bench, 12, 5, 20_000, 200_000), 300, 10)


def held_out(bench: Bench) -> Iterator[Case]:
    """Other inputs and thresholds. Do not tune on these."""
    yield from real(bench, {"chess": (2650, 1250), "retail": (150, 6), "kosarak70k": (180, 65)})
    yield Case(quest(bench, 20, 6, 3000, 60_000), 400, 30)
    yield Case(quest(bench, 5, 4, 1000, 1_000_000), 3000, 20)
    yield Case(survey(bench, 30_000, 45, seed=9), 13_000, 7000)


def pyfim(records: Records, min_count: int, kind: str) -> tuple[float, int]:
    """The seconds that the faster of pyfim's miners takes to count the patterns, and the count."""
    options = {"target": KINDS[kind], "supp": -min_count, "zmin": 1, "report": "#"}
    seconds, spectrum = best_of(lambda: fim.fpgrowth(records, algo="c", **options), 3, 0.5)

    # Eclat can take twenty times as long, so it runs in a process that can be stopped.
    def eclat(pipe: Connection) -> None:
        pipe.send(best_of(lambda: fim.eclat(records, **options), 3, 0.5)[0])

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=eclat, args=(sender,))
    process.start()
    if receiver.poll(1.5 * seconds + 1):
        seconds = min(seconds, receiver.recv())
    process.kill()
    process.join()

    # pyfim leaves out the sets that are made only of items in every record.
    universal = len(set(records[0]).intersection(*records))
    left_out = {"all": 2**universal - 1, "closed": min(universal, 1), "maximal": 0}[kind]
    return seconds, int(sum(spectrum.values())) + left_out
