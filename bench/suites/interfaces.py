"""Every feature through every interface on one thread, and what is furthest from its due cost."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness import Bench, Table, Timing, require_equal
from suites._baskets import KINDS, pyfim
from suites._features import INPUTS, SIZES, Feature, Workload, time_app, time_library, time_python
from suites.repeats import window as symbol_window

INTERFACES = ("C++", "C", "Python", "app")
GOALS = {"itemsets": ("pyfim", 5), "repeats": ("the suffix array", 2)}
GAPS_SHOWN = 30
LEAST_LOSS_MS = 0.05  # A gap that loses less is not listed.


@dataclass
class Row:
    """One feature on one input."""

    feature: Feature
    ms: dict[str, float]  # By interface.
    reading_ms: float  # What the app takes only to start and read.
    peer_ms: float | None


@dataclass
class Gap:
    what: str
    interface: str
    size: str
    ms: float
    due_ms: float
    due: str


def peers(work: Workload) -> dict[str, Timing]:
    if work.of_symbols:
        text = symbol_window(work.bench, work.size, [work.items], len(work.items))
        built = text.time(work.count, "suffix_array")["suffix_array"]
        return {"all": built} | dict.fromkeys(("closed", "maximal"), Timing(built.ms, -1))
    records = [list(map(int, record)) for record in work.entries]
    results = {kind: pyfim(records, work.count, kind) for kind in KINDS}
    return {kind: Timing(1e3 * seconds, found) for kind, (seconds, found) in results.items()}


def measure(work: Workload) -> dict[str, Row]:
    features, peer = work.features(), peers(work)
    columns = time_library(work, features) | {"Python": time_python(work, features)}
    rows = {}
    for index, (feature, app) in enumerate(zip(features, time_app(work, features), strict=True)):
        timings = {name: column[index] for name, column in columns.items()}
        timings |= {"app": app[0]} if app else {}
        theirs = peer.get(feature.name)
        checked = timings | ({"the peer": theirs} if theirs and theirs.patterns >= 0 else {})
        for name, timing in checked.items():
            what = f"{work.miner}, {work.size}, {feature.name}, {name}"
            require_equal(what, timings["C++"].patterns, timing.patterns)
        ms = {name: timing.ms for name, timing in timings.items()}
        rows[feature.name] = Row(feature, ms, app[1] if app else 0, theirs.ms if theirs else None)
    return rows


def show(miner: str, sizes: dict[str, dict[str, Row]]) -> None:
    entries = " / ".join(f"{length:,}" for length, _ in INPUTS[miner][1])
    unit = "symbols" if miner == "repeats" else "records"
    table = Table(f"{miner.capitalize()}: ms for {entries} {unit}", "feature", *INTERFACES)

    def cell(times: list[float | None]) -> str:
        return " / ".join(Table.text(ms) for ms in times if ms is not None)

    for name in sizes["usual"]:
        rows = [each[name] for each in sizes.values()]
        table.row(name, *(cell([row.ms.get(each) for row in rows]) for each in INTERFACES))
    peer = cell([each["closed"].peer_ms for each in sizes.values()])
    print(f"\nFor `closed`, {GOALS[miner][0]} takes {peer} ms.")


def gaps(miner: str, sizes: dict[str, dict[str, Row]]) -> Iterator[Gap]:
    peer, goal = GOALS[miner]
    for size, rows in sizes.items():
        for name, row in rows.items():
            what, own = f"{miner}, {name}", row.ms["C++"]
            for interface, ms in row.ms.items():
                if interface == "app":
                    yield Gap(what, interface, size, ms, own + row.reading_ms, "C++ and reading")
                elif interface != "C++":
                    yield Gap(what, interface, size, ms, own, "C++")
            if other := row.feature.no_dearer_than:
                yield Gap(what, "C++", size, own, rows[other].ms["C++"], other)
            if row.peer_ms:
                yield Gap(what, "C++", size, own, row.peer_ms / goal, f"1/{goal} of {peer}")
            if size == "ten times":
                yield Gap(what, "C++", size, own, 10 * sizes["usual"][name].ms["C++"], "linear")


def rank(found: list[Gap]) -> None:
    table = Table(
        "Furthest from what the work should cost, each at its worst size",
        *("feature", "interface", "input", "ms", "should cost", "that is, ms", "times"),
    )
    worst: dict[tuple[str, str, str], Gap] = {}
    for gap in sorted(found, key=lambda gap: gap.due_ms / gap.ms):
        if gap.ms - gap.due_ms >= LEAST_LOSS_MS:
            worst.setdefault((gap.what, gap.interface, gap.due), gap)
    for gap in list(worst.values())[:GAPS_SHOWN]:
        table.row(
            gap.what, gap.interface, gap.size, gap.ms, gap.due, gap.due_ms, gap.ms / gap.due_ms
        )


def run(bench: Bench) -> None:
    found: list[Gap] = []
    for miner in INPUTS:
        sizes = {size: measure(Workload(bench, miner, size)) for size in SIZES}
        show(miner, sizes)
        found += gaps(miner, sizes)
    rank(found)
