"""Itemsets on one thread beside the faster of pyfim's eclat and fpgrowth, with counts checked."""

import json
from collections.abc import Iterable

from harness import Argument, Bench, Table, geometric_mean, require_equal
from plots import new_figure, save
from suites._baskets import KINDS, Case, held_out, pyfim, tuned


def close_with_means(table: Table, blanks: int, columns: Iterable[list[float]]) -> None:
    columns = list(columns)
    for name, fold in (("geometric mean", geometric_mean), ("least", min)):
        table.row(name, *[""] * blanks, *(fold(ratios) if ratios else "" for ratios in columns))


def heavy(bench: Bench, title: str, cases: list[Case]) -> list[float]:
    """Returns the ratios for counting, by case and then by kind."""
    info = json.loads(bench.output("miner", "info", "--output", "jsonl"))
    ratios: dict[str, list[float]] = {"counting": [], "on AVX2": [], "printing": []}
    table = Table(
        f"Heavy queries, {title}: the whole process, as a multiple of pyfim's speed",
        *("data", "count", "kind", "patterns", "pyfim, ms", "miner, ms", *ratios),
    )
    for case in cases:
        records = case.records()
        for kind in KINDS:
            theirs, expected = pyfim(records, case.heavy, kind)
            query: list[Argument] = ["itemsets", case.path, "--min-count", case.heavy]
            query += ["--kind", kind, "--threads", 1]
            ours, patterns = bench.time_summary(*query)
            require_equal(f"{case.path.name}, {kind}", patterns, expected)
            row = {"counting": theirs / ours}
            if "avx2" in info["simd_available"]:
                row["on AVX2"] = theirs / bench.time_summary(*query, "--simd", "avx2")[0]
            if kind != "all":
                row["printing"] = theirs / bench.time_miner(*query, "--output", "fimi")
            for name, ratio in row.items():
                ratios[name].append(ratio)
            cells = (row.get(name, "") for name in ratios)
            table.row(case.path.stem, case.heavy, kind, patterns, theirs * 1e3, ours * 1e3, *cells)
    close_with_means(table, 5, ratios.values())
    return ratios["counting"]


def light(bench: Bench, title: str, cases: list[Case]) -> None:
    table = Table(
        f"Light queries, {title}: `mine` on a filled window, as a multiple of pyfim's speed",
        *("data", "count", "patterns, all", "ms, all", *KINDS),
    )
    ratios: dict[str, list[float]] = {kind: [] for kind in KINDS}
    for case in cases:
        records = case.records()
        queries = [f"{kind} {case.light} 0 1" for kind in KINDS]
        ours = bench.google_benchmark("mine_bench", "--benchmark_min_time=0.1", case.path, *queries)
        for kind, result in zip(KINDS, ours, strict=True):
            theirs, expected = pyfim(records, case.light, kind)
            require_equal(f"{case.path.name}, {kind}", int(result["patterns"]), expected)
            ratios[kind].append(theirs * 1e3 / result["real_time"])
        newest = (column[-1] for column in ratios.values())
        table.row(
            case.path.stem, case.light, int(ours[0]["patterns"]), ours[0]["real_time"], *newest
        )
    close_with_means(table, 3, ratios.values())


def plot(bench: Bench, results: dict[str, tuple[list[Case], list[float]]]) -> None:
    figure, panels = new_figure("Counting itemsets on one thread, beside pyfim", 1, len(results))
    figure.set_figwidth(10)
    for panel, (title, (cases, ratios)) in zip(panels, results.items(), strict=True):
        for index, (kind, marker) in enumerate(zip(KINDS, "osD", strict=True)):
            names = [f"{case.path.stem}, {case.heavy}" for case in cases]
            panel.plot(ratios[index :: len(KINDS)], names, marker, label=kind)
        panel.set(title=title, xlabel="times as fast as pyfim", xscale="log", xlim=(1, 50))
        panel.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
        panel.invert_yaxis()
        panel.grid(alpha=0.3)
    panels[0].legend(fontsize="small")
    save(figure, bench.programs.parent / "plots" / "itemsets.png")


def run(bench: Bench) -> None:
    results = {}
    for title, cases in (("tuned on", list(tuned(bench))), ("held out", list(held_out(bench)))):
        results[title] = cases, heavy(bench, title, cases)
        light(bench, title, cases)
    plot(bench, results)
