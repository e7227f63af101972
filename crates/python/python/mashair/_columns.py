"""Lists, columns, data frames and files, in the forms that the native module takes.

A column crosses as a list, or as an Arrow frame of one column of strings. pandas, Polars and
PyArrow are looked for only among the modules that the caller has imported.
"""

import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from . import _native
from ._keywords import encode, names

Path: TypeAlias = str | os.PathLike[str]
Column: TypeAlias = Iterable[Any]
Data: TypeAlias = Any
"""A column of texts, a data frame, a dict of columns, a path or the name of a data set."""


class Reading(TypedDict, total=False):
    """How a data frame or a file is read. All but the first three are for files only."""

    text_column: str
    label_column: str
    map_labels: Mapping[Any, str]
    encoding: str
    sheet: str
    header: bool
    delimiter: str
    quotes: Literal["auto", "strict", "literal"]


def is_a(value: object, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    return any(isinstance(value, getattr(library, name, ())) for name in classes)


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def named_columns(data: Any) -> list[tuple[str, Column]] | None:
    """The columns of a data frame or a dict, and `None` for anything else."""
    if isinstance(data, Mapping) or is_a(data, "pandas", "DataFrame"):
        return [(str(name), values) for name, values in data.items()]
    if is_a(data, "polars", "DataFrame"):
        return [(values.name, values) for values in data.get_columns()]
    if is_a(data, "pyarrow", "Table", "RecordBatch"):
        return list(zip(data.column_names, data.columns, strict=True))
    return None


def index_of(data: Any) -> Any:
    return data.index if is_a(data, "pandas", "Series", "DataFrame") else None


def listed(values: Any, keyword: str) -> list[Any]:
    if type(values) is list:
        return values
    is_wrong = (
        isinstance(values, str | bytes | set | frozenset) or named_columns(values) is not None
    )
    if is_wrong or not isinstance(values, Iterable):
        raise TypeError(f"`{keyword}` must be a list or a column, not {type(values).__name__}")
    if getattr(getattr(values, "dtype", None), "kind", None) == "M":
        # NumPy's `tolist` turns some dates into integers.
        return list(values)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def _arrow_strings(values: Any) -> Any:
    """A frame that shares the column's memory, if the column is Arrow strings."""
    if is_a(values, "pandas", "Series", "Index"):
        values = values.array
    if is_a(values, "pandas.arrays", "ArrowExtensionArray"):
        values = values.__arrow_array__()
    if is_a(values, "pyarrow", "Array", "ChunkedArray"):
        if str(values.type) in ("string", "large_string", "string_view"):
            return sys.modules["pyarrow"].table({"text": values})
    elif is_a(values, "polars", "Series") and str(values.dtype) == "String":
        return values.to_frame()
    return None


def texts_of(values: Column, keyword: str = "texts") -> object:
    frame = _arrow_strings(values)
    return listed(values, keyword) if frame is None else frame


def cell(value: object) -> str | None:
    """A value as a file would hold it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        # pandas turns whole numbers into floats when one is missing.
        return None if math.isnan(value) else str(int(value) if value.is_integer() else value)
    text = str(value)
    return None if text in ("<NA>", "NaT", "nan") else text


def cells_of(values: Column, keyword: str) -> object:
    frame = _arrow_strings(values)
    return [cell(value) for value in listed(values, keyword)] if frame is None else frame


def read_options(reading: Mapping[str, Any], **more: object) -> str:
    for keyword in reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {keyword!r}")
    options = {**reading, **more}
    renamed = options.pop("map_labels", None) or {}
    if not isinstance(renamed, Mapping):
        raise TypeError(f"`map_labels` must be a dict, not {type(renamed).__name__}")
    for keyword in ("text_column", "label_column", "sheet"):
        options[keyword] = cell(options.get(keyword))
    label_map = {cell(old): cell(new) or "" for old, new in renamed.items()}
    return encode({**options, "label_map": label_map})


def rows_of(
    data: Data,
    reading: Mapping[str, Any],
    labels: Column | None = None,
    *,
    keep: Sequence[str] | None = None,
    **beside: Column | None,
) -> _native.Rows:
    """The table of `data`, with `labels` and the columns `beside` it if they are given."""
    added = [(name, values) for name, values in beside.items() if values is not None]
    reading = dict(reading)
    if labels is not None:
        added.append(("labels", labels))
        reading["label_column"] = "labels"
    if is_path(data):
        for keyword, _ in added:
            raise TypeError(f"with a file, `{keyword}` must be one of its columns")
        return _native.Rows.read(data, read_options(reading, labels=names(keep)))
    given = named_columns(data)
    if given is None:
        columns = [("texts", texts_of(data))]
        reading["text_column"] = "texts"
    else:
        taken = dict(added)
        columns = [(name, cells_of(values, name)) for name, values in given if name not in taken]
    columns += [(name, cells_of(values, name)) for name, values in added]
    return _native.Rows.of(columns, read_options(reading, labels=names(keep)))
