"""Checks of the columns that a caller names."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame
from pyspark.sql import types as sql

from libminer._errors import InputError

# The types whose values are equal in Spark exactly when they are in Arrow and Python.
_LABEL_TYPES = (sql.StringType, sql.IntegralType, sql.BinaryType)


def labels(frame: DataFrame, name: str, in_arrays: bool) -> tuple[Column, sql.DataType]:
    """The column of labels, or of arrays of them, and the labels' type."""
    label = given = frame.select(name).schema[0].dataType
    if isinstance(given, sql.ArrayType):
        label = given.elementType
    if isinstance(given, sql.ArrayType) != in_arrays or not isinstance(label, _LABEL_TYPES):
        wanted = (
            "arrays of strings, integers or bytes" if in_arrays else "a string, integer or bytes"
        )
        way = "cast it, or gather rows with collect_list" if in_arrays else "cast it"
        raise InputError(f"the column {name!r} is {given.simpleString()}, not {wanted}; {way}")
    if isinstance(label, sql.StringType):
        label = sql.StringType()  # With no collation.
    return frame[name].cast(sql.ArrayType(label) if in_arrays else label), label
