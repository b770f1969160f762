"""The app's meanings, written as plainly as possible, to compare its reports with."""

import itertools
from collections import Counter, defaultdict, namedtuple
from datetime import datetime, timezone

Row = namedtuple("Row", "time key group item")
Unit = namedtuple("Unit", "time key items")


def units_of(rows, grouped=False, timed=True, gap=None):
    """What enters the windows, in order."""
    rows = sorted(rows, key=lambda row: row.time) if timed else rows
    if not grouped:
        return [Unit(row.time, row.key, [row.item]) for row in rows]
    groups, newest = [], {}
    for index, row in enumerate(rows):
        group = newest.get((row.key, row.group))
        if group is None or (gap and row.time - rows[group[-1]].time >= gap):
            group = newest[row.key, row.group] = []
            groups.append(group)
        group.append(index)
    if timed:
        groups.sort(key=lambda group: group[-1])
    return [Unit(rows[g[-1]].time, rows[g[-1]].key, [rows[i].item for i in g]) for g in groups]


def itemsets(records, min_count, max_length):
    singles = Counter(item for record in records for item in set(record))
    counts = Counter()
    for record in records:
        items = sorted(item for item in set(record) if singles[item] >= min_count)
        for length in range(1, max_length + 1):
            counts.update(itertools.combinations(items, length))
    return {items: count for items, count in counts.items() if count >= min_count}


def repeats(sequences, min_count, max_length):
    counts = Counter()
    for sequence in sequences:
        for length in range(1, max_length + 1):
            counts.update(zip(*(sequence[start:] for start in range(length))))
    return {items: count for items, count in counts.items() if count >= min_count}


def reports(units, command, min_count, max_length, window=None, span=None, every=None, period=None):
    """(position, time, key, pattern, count) of each line. `every` is a count, `period` a time."""
    lanes, lines, reported = defaultdict(list), [], {}

    def report(key, time, is_in_span):
        held = [entry for entry in lanes[key] if span is None or is_in_span(entry[0])]
        held = held[-window:] if window else held
        state = (len(lanes[key]), (span or period) and time, len(held))
        if reported.get(key) == state:
            return
        reported[key] = state
        if command == "repeats":
            runs = itertools.groupby(held, key=lambda entry: entry[1])
            found = repeats([[entry[2] for entry in run] for _, run in runs], min_count, max_length)
        else:
            found = itemsets([entry[2] for entry in held], min_count, max_length)
        lines.extend((len(lanes[key]), time, key, *pattern) for pattern in found.items())

    due = units[0].time + (span or period) if period and units else None
    for number, unit in enumerate(units):
        while due is not None and due <= unit.time:
            for key in lanes:
                report(key, due, lambda time, due=due: time >= due - span)
            due += period
        for content in unit.items if command == "repeats" else [unit.items]:
            lanes[unit.key].append((unit.time, number, content))
            past = len(lanes[unit.key]) - (window or every or 0)
            if every and past >= 0 and past % every == 0:
                report(unit.key, unit.time, lambda time, now=unit.time: time > now - span)
    for key in lanes:
        now = units[-1].time
        report(key, now, lambda time, now=now: time > now - span)
    return Counter(lines)


def seconds(text):
    """Of an ISO time, which is UTC if it has no zone."""
    time = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp()


def printed(lines, command):
    """JSON Lines output, in the form of reports()."""
    order = tuple if command == "repeats" else lambda items: tuple(sorted(items))
    return Counter(
        (
            line["position"],
            seconds(line["time"]) if "time" in line else 0,
            line.get("key"),
            order(line["items"]),
            line["count"],
        )
        for line in lines
    )


def counts(lines):
    """One report's patterns, as text such as "a b", with their counts."""
    return {" ".join(line["items"]): line["count"] for line in lines}
