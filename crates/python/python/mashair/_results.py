"""Errors, notes, and results that show as tables and reports."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

SHOWN_ROWS = 20


class Error(ValueError):
    """The data or a setting is wrong, or a model failed. The message says what to change."""

    __module__ = "mashair"


class Note(UserWarning):
    """Something that a result depends on, such as rows that were left out."""

    __module__ = "mashair"


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, Note, stacklevel=3)


class Record(dict[str, Any]):
    """A dict whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no {name!r} among {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


def decode(text: str) -> Any:
    return json.loads(text, object_hook=Record)


def escaped(value: object) -> str:
    import html

    if isinstance(value, float):
        return f"{value:.4f}"
    return "" if value is None else html.escape(str(value))


def html_table(columns: Mapping[str, Sequence[object]], rows: int) -> str:
    """The first of `rows` rows. Notebooks would read dollar signs as mathematics."""
    head = "".join(f"<th>{escaped(name)}</th>" for name in columns)
    shown = list(zip(*(cells[:SHOWN_ROWS] for cells in columns.values()), strict=True))
    body = "".join(
        "<tr>" + "".join(f'<td dir="auto">{escaped(cell)}</td>' for cell in row) + "</tr>"
        for row in shown
    )
    rest = f"<p>The first {len(shown):,} of {rows:,} rows</p>" if rows > len(shown) else ""
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}"
    )


class Tabular:
    """A result that turns into a data frame."""

    __slots__ = ()

    def to_dict(self) -> dict[str, list[Any]]:
        """Its table, as a list for each column."""
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """Its table, as a pandas data frame."""
        import pandas

        return pandas.DataFrame(self.to_dict())

    def to_polars(self) -> Any:
        """Its table, as a Polars data frame."""
        import polars

        return polars.DataFrame(self.to_dict(), strict=False)

    def to_arrow(self) -> Any:
        """Its table, as a PyArrow table."""
        import pyarrow

        return pyarrow.table(self.to_dict())

    def _repr_html_(self) -> str:
        columns = self.to_dict()
        return html_table(columns, max(map(len, columns.values()), default=0))


def _flat(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif not isinstance(value, list):
            yield prefix + key, value


class Report(Tabular, Record):
    """A result, with the fields of the command's JSON as keys and as attributes.

    It prints as the command's tables, and shows in a notebook as the command's page. Its data
    frame has a row for each recipe, group or rated text.
    """

    def __init__(self, shown: tuple[str, str, str | None], rows: str) -> None:
        data, self._text, self._page = shown
        self._rows = rows
        super().__init__(decode(data))

    def to_dict(self) -> dict[str, list[Any]]:
        """Its table, as a list for each column. Lists within a row are left out."""
        rows = self[self._rows]
        flat = [dict(_flat(row)) if isinstance(row, dict) else {self._rows: row} for row in rows]
        keys = dict.fromkeys(key for row in flat for key in row)
        return {key: [row.get(key) for row in flat] for key in keys}

    def to_html(self) -> str:
        """One page with charts, which has no script and loads nothing."""
        return self._page or f"<pre>{escaped(self._text)}</pre>"

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles from the notebook's.
        style = "width:100%;height:40rem;border:0;resize:vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{escaped(self.to_html())}"></iframe>'
