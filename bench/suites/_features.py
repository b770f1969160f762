"""The inputs and features of the interface suite, and how each interface is asked for one."""

import json
import pickle
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from harness import Argument, Bench, Timing, best_of

import libminer

# Nothing was tuned on these shapes or seeds. For each miner: the generator, and entries and count.
SIZES = ("tiny", "usual", "ten times")
INPUTS = {
    "itemsets": (
        "baskets --items 4000 --patterns 1500 --length 8 --pattern-length 3.5 --seed 59",
        [(200, 3), (30_000, 30), (300_000, 300)],
    ),
    "repeats": (
        "symbols --items 180 --patterns 400 --length 14 --pattern-length 6 --seed 83",
        [(2000, 3), (150_000, 30), (1_500_000, 300)],
    ),
}
KEYS = 20
KEY_RUN = 10  # So many entries in a row have one key.
FIRST_SECOND = 1_700_000_000


@dataclass
class Feature:
    """`size` is that of the sliding window, or the number of keys. A standing query starts on a
    full window, slides by one window's length, and is read after each `every` pushes."""

    name: str
    action: str
    query: dict[str, Any] = field(default_factory=dict)
    size: int = 0
    every: int = 0
    no_dearer_than: str = ""  # Another feature.


@dataclass
class Workload:
    bench: Bench
    miner: str
    size: str

    def __post_init__(self) -> None:
        generator, sizes = INPUTS[self.miner]
        length, self.count = sizes[SIZES.index(self.size)]
        self.of_symbols = self.miner == "repeats"
        name = f"{self.miner} {self.size}"
        self.path = self.bench.generated(name, *generator.split(), "--count", length)
        self.items = self.path.read_text().split()
        lines = self.path.read_text().splitlines()
        records: list[Any] = [line.split() for line in lines]
        self.entries: list[Any] = self.items if self.of_symbols else records

    def features(self) -> list[Feature]:
        common = [item for item, _ in Counter(self.items).most_common(21) if item != "0"]
        plain, window = {"min_count": self.count}, len(self.entries) // 10
        closed = plain | {"kind": "closed"}
        thin = closed | {"min_count": max(self.count // 5, 2)}
        filters: dict[str, dict[str, Any]] = {
            "`with`": {"with": common[-1]},
            "`without`": {"without": common[0]},
            "`min_length` 4": {"min_length": 4},
            "`max_length` 2": {"max_length": 2},
        }
        return [
            Feature("fill the window", "batch"),
            Feature("slide, in a batch", "batch", size=window),
            Feature("slide, singly", "push", size=window),
            Feature("slide by time", "span", size=window, no_dearer_than="slide, singly"),
            Feature("all", "mine", plain),
            Feature("count all", "count", plain, no_dearer_than="all"),
            Feature("closed", "mine", closed),
            Feature("maximal", "mine", plain | {"kind": "maximal"}, no_dearer_than="closed"),
            Feature("top 100", "mine", {"kind": "closed", "top": 100}, no_dearer_than="closed"),
            *(Feature(n, "mine", closed | f, no_dearer_than="closed") for n, f in filters.items()),
            Feature("predict", "predict", {"top": 5})
            if self.of_symbols
            else Feature("rules", "rules", plain),
            Feature("`count_of`", "count_of"),
            Feature("`positions_of`", "positions_of"),
            Feature(f"{KEYS} keys", "keys", thin, KEYS, KEY_RUN),
            Feature("standing, 20 reads", "patterns", thin, window, window // 20),
            Feature("standing, changes", "changes", thin, window, 1),
            Feature("save", "save", no_dearer_than="fill the window"),
            Feature("load", "load", no_dearer_than="fill the window"),
        ]

    def file(self, suffix: str, text: Callable[[], str]) -> Path:
        path = self.path.with_suffix(suffix)
        if not path.exists():
            path.write_text(text())
        return path


def time_library(work: Workload, features: list[Feature]) -> dict[str, list[Timing]]:
    """The C++ and the C interface."""
    numbers = ("min_count", "top", "min_length", "max_length", "with", "without")
    texts = [
        f"{each.action} {each.query.get('kind', 'all')} "
        + " ".join(str(each.query.get(name, 0)) for name in numbers)
        + f" {each.size} {each.every}"
        for each in features
    ]
    times = work.bench.best_of_three("interfaces_bench", 0.003, work.miner, work.path, *texts)
    return {name: [times[f"{name}/{i}"] for i in range(len(features))] for name in ("C++", "C")}


def time_python(work: Workload, features: list[Feature]) -> list[Timing]:
    """Labels are strings, in lists. Answers stay in their compact form."""
    new: Any = libminer.RepeatWindow if work.of_symbols else libminer.ItemsetWindow
    entries, full = work.entries, new()
    full.extend(entries)
    saved, times = pickle.dumps(full), list(range(len(entries)))

    def slide(feature: Feature, _: object) -> int:
        timed = feature.action == "span"
        window = new(span=feature.size) if timed else new(feature.size or None)
        if feature.action == "push":
            for entry in entries:
                window.push(entry)
        else:
            window.extend(entries, times if timed else None)
        return len(window)

    def keys(feature: Feature, query: dict[str, Any]) -> int:
        windows = [new() for _ in range(feature.size)]
        for run, start in enumerate(range(0, len(entries), feature.every)):
            windows[run % feature.size].extend(entries[start : start + feature.every])
        return sum(len(window.mine(**query)) for window in windows)

    def follow(feature: Feature, query: dict[str, Any]) -> int:
        window = new(feature.size)
        window.extend(entries[: feature.size])
        standing, found = window.watch(**query), 0
        for end in range(feature.size, 2 * feature.size + 1, feature.every):
            for entry in entries[max(end - feature.every, feature.size) : end]:
                window.push(entry)
            if feature.action == "patterns":
                found += len(standing.patterns())
            else:
                changes = standing.changes()
                found += len(changes.entered) + len(changes.left)
        return found

    actions: dict[str, Callable[[Feature, dict[str, Any]], int]] = {
        **dict.fromkeys(("batch", "push", "span"), slide),
        **dict.fromkeys(("patterns", "changes"), follow),
        "keys": keys,
        "mine": lambda _, query: len(full.mine(**query)),
        "count": lambda _, query: full.count(**query).patterns,
        "rules": lambda _, query: len(full.rules(**query)),
        "predict": lambda _, query: len(full.predict(**query)),
        "count_of": lambda *_: full.count_of(work.items[:2]),
        "positions_of": lambda *_: len(full.positions_of(work.items[:2])),
        "save": lambda *_: len(pickle.dumps(full)) and len(full),
        "load": lambda *_: len(pickle.loads(saved)),
    }
    timings = []
    for feature in features:
        query = feature.query | {"threads": 1}
        for name, keyword in (("with", "with_"), ("without", "without")):
            if name in query:
                query[keyword] = [query.pop(name)]
        seconds, found = best_of(partial(actions[feature.action], feature, query), 50, 0.06)
        timings.append(Timing(seconds * 1e3, found))
    return timings


def _app_input(work: Workload, action: str) -> list[Argument]:
    def lines(entries: list[Any]) -> str:
        return "\n".join(entries if work.of_symbols else map(" ".join, entries)) + "\n"

    def rows() -> str:
        return "time,key,entry,item\n" + "".join(
            f"{FIRST_SECOND + i},{i // KEY_RUN % KEYS},{i},{item}\n"
            for i, entry in enumerate(work.entries)
            for item in ([entry] if work.of_symbols else entry)
        )

    if action in ("span", "keys"):
        group = [] if work.of_symbols else ["--group", "entry"]
        return [work.file(".csv", rows), "--item", "item", *group]
    if action in ("patterns", "changes"):
        return [work.file(".head", lambda: lines(work.entries[: len(work.entries) // 5]))]
    return [work.file(".empty", str) if action == "load" else work.path]


def time_app(work: Workload, features: list[Feature]) -> list[tuple[Timing, float] | None]:
    """The whole process, and the ms that it takes only to start and read the same file."""
    state, nothing = work.path.with_suffix(".state"), ["--min-count", 10**9, "--summary"]
    reading: dict[Argument, float] = {}

    def timed(*arguments: Argument) -> float:
        return 1e3 * work.bench.time_miner(*arguments, runs=5, seconds=0.15)

    def time_one(feature: Feature) -> tuple[Timing, float] | None:
        action = feature.action
        sliding: list[Any] = ["--window", feature.size] if feature.size else []
        options: dict[str, list[Any]] = {
            "batch": [*sliding, *nothing],
            "span": ["--time", "time", "--span", feature.size, *nothing],
            "mine": [],
            "count": ["--summary"],
            "rules": [],
            "predict": ["--predict"],
            "keys": ["--key", "key"],
            "patterns": [*sliding, "--every", feature.every],
            "changes": [*sliding, "--every", feature.every, "--changes"],
            "save": ["--checkpoint", state, *nothing],
            "load": ["--resume", state, *nothing],
        }
        if action not in options:
            return None
        source = [*_app_input(work, action), "--threads", 1, "--output", "jsonl"]
        if source[0] not in reading:
            reading[source[0]] = timed(work.miner, *source, *nothing)  # type: ignore[arg-type]
        arguments = ["rules" if action == "rules" else work.miner, *source, *options[action]]
        for name, value in feature.query.items():
            arguments += ["--" + name.replace("_", "-"), value]
        lines = work.bench.output("miner", *arguments).splitlines()
        counted = "patterns" if action == "count" else "size"
        found = json.loads(lines[0])[counted] if "--summary" in arguments else len(lines)
        return Timing(timed(*arguments), found), reading[source[0]]

    return [time_one(feature) for feature in features]
