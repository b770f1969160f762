"""Exact frequent itemsets, repeats and association rules.

`itemsets`, `repeats` and `rules` answer for a whole data set. `ItemsetWindow` and `RepeatWindow`
answer for the latest part of a stream. `libminer.spark` does both on a cluster.
"""

from libminer._core import simd_available, threads_available
from libminer._core import version as _version
from libminer._errors import (
    Cancelled,
    Error,
    InputError,
    InputTooLarge,
    LimitError,
    OptionError,
    OutOfMemory,
    Timeout,
    TooManyPatterns,
)
from libminer._one_call import itemsets, repeats, rules
from libminer._query import QueryOptions
from libminer._results import Changes, Patterns, Rule, Rules, Summary
from libminer._windows import ItemsetWindow, Prediction, RepeatWindow, StandingQuery, Statistics

__version__ = _version()

__all__ = [
    "Cancelled",
    "Changes",
    "Error",
    "InputError",
    "InputTooLarge",
    "ItemsetWindow",
    "LimitError",
    "OptionError",
    "OutOfMemory",
    "Patterns",
    "Prediction",
    "QueryOptions",
    "RepeatWindow",
    "Rule",
    "Rules",
    "StandingQuery",
    "Statistics",
    "Summary",
    "Timeout",
    "TooManyPatterns",
    "itemsets",
    "repeats",
    "rules",
    "simd_available",
    "threads_available",
]
