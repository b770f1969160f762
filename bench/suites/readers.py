"""How fast the app reads each format, at a usual size and at ten times that."""

import functools
import gzip
import json
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from harness import Bench, Table

Baskets = list[list[str]]
Spell = Callable[[Baskets], str]

USUAL_RECORDS = 20_000
START = datetime(2024, 1, 1)

# A threshold that nothing reaches, so that the time is that of reading and pushing.
NOTHING = ["--min-count", "1000000000", "--window", "20000", "--summary"]
ONE_THREAD = [*NOTHING, "--threads", "1"]
LONG = "itemsets --item product --group order"


def words(baskets: Baskets) -> str:
    return "".join(" ".join(basket) + "\n" for basket in baskets)


def named(baskets: Baskets) -> str:
    return "".join(",".join(f"product {item}" for item in basket) + "\n" for basket in baskets)


def spmf(baskets: Baskets) -> str:
    return "".join(" -1 ".join(basket) + " -1 -2\n" for basket in baskets)


def fasta(baskets: Baskets) -> str:
    bases = "".join("ACGT"[int(item) % 4] for basket in baskets for item in basket) * 4
    return ">generated\n" + "".join(bases[at : at + 70] + "\n" for at in range(0, len(bases), 70))


def wide(baskets: Baskets) -> str:
    header = ",".join(f"c{column}" for column in range(20))
    masks = (sum({1 << int(item) % 20 for item in basket}) for basket in baskets)
    return header + "\n" + "".join(",".join(f"{mask:020b}") + "\n" for mask in masks)


def rows(baskets: Baskets) -> Iterator[tuple[int, str, str]]:
    for order, basket in enumerate(baskets):
        time = str(START + timedelta(seconds=order))
        yield from ((order, time, item) for item in basket)


def narrow_csv(baskets: Baskets) -> str:
    return "order,product\n" + "".join(f"{order},{item}\n" for order, _, item in rows(baskets))


def timed_csv(baskets: Baskets) -> str:
    lines = (f"{order},{time},product {item},2.55\n" for order, time, item in rows(baskets))
    return "order,time,product,price\n" + "".join(lines)


def quoted_csv(baskets: Baskets) -> str:
    return '"' + timed_csv(baskets).replace(",", '","').replace("\n", '"\n"')[:-1]


def unordered_csv(baskets: Baskets) -> str:
    header, *lines = timed_csv(baskets).splitlines(keepends=True)
    return header + "".join(sorted(lines, key=lambda line: line.split(",")[2]))


def json_lines(baskets: Baskets) -> str:
    return "".join(
        f'{{"order":{order},"time":"{time}","product":{json.dumps(item)}}}\n'
        for order, time, item in rows(baskets)
    )


CASES: list[tuple[str, Spell, str]] = [
    ("`words`, records", words, "itemsets"),
    ("`words`, symbols", words, "repeats"),
    ("`words`, gzip", words, "itemsets"),
    ("`sequences`", words, "repeats --format sequences"),
    ("`lines`", words, "repeats --format lines"),
    ("`chars`", fasta, "repeats --format chars"),
    ("`fasta`", fasta, "repeats --format fasta"),
    ("`spmf`", spmf, "repeats --format spmf"),
    ("`baskets`", named, "itemsets --format baskets"),
    ("`onehot`", wide, "itemsets --format onehot"),
    ("`table`", wide, "itemsets --format table"),
    ("`long`, two short columns", narrow_csv, LONG),
    ("`long`, with times", timed_csv, f"{LONG} --time time"),
    ("`long`, with `--every`", timed_csv, f"{LONG} --time time --every 1000000"),
    ("`long`, with `--gap`", timed_csv, f"{LONG} --time time --gap 1m"),
    ("`long`, every cell quoted", quoted_csv, f"{LONG} --time time"),
    ("`long`, sorted by product", unordered_csv, f"{LONG} --time time"),
    ("`long`, JSON Lines", json_lines, f"{LONG} --time time"),
]

REAL = [
    ("fimi/retail.dat", "itemsets"),
    ("fimi/T10I4D100K.dat", "itemsets"),
    ("fimi/connect.dat", "itemsets"),
    (
        "baskets/online-retail.csv",
        "itemsets --item Description --group InvoiceNo --time InvoiceDate",
    ),
    ("events/yoochoose.tsv", "repeats --item ItemId --group SessionId --time Time"),
]


def run(bench: Bench) -> None:
    source = bench.generated("read.dat", "baskets", "--count", 10 * USUAL_RECORDS, "--length", 10)
    baskets = [line.split() for line in source.read_text().splitlines()]
    path = bench.scratch / "read.txt"
    table = Table("Reading, whole process", "format", "MB", "MB/s", "MB/s at 10 times the size")

    @functools.lru_cache(maxsize=1)
    def texts(spell: Spell) -> list[bytes]:
        return [spell(part).encode() for part in (baskets[:USUAL_RECORDS], baskets)]

    for name, spell, command in CASES:
        sizes, rates = [], []
        for text in texts(spell):
            path.write_bytes(gzip.compress(text, 1) if "gzip" in name else text)
            sizes.append(len(text) / 1e6)
            rates.append(sizes[-1] / bench.time_miner(*command.split(), path, *ONE_THREAD))
        table.row(name, sizes[0], *rates)

    table = Table("Reading real files, whole process", "file", "MB", "MB/s", "on all threads")
    for name, command in REAL:
        if real := bench.real(name):
            size = real.stat().st_size / 1e6
            times = (
                bench.time_miner(*command.split(), real, *way) for way in (ONE_THREAD, NOTHING)
            )
            table.row(name, size, *(size / seconds for seconds in times))

    path.write_text("a\n")
    Table("Start-up", "one record, ms").row(1e3 * bench.time_miner("itemsets", path, *NOTHING))
