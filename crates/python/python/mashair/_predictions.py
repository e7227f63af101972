"""What a model says of texts: predictions, explanations and opinions."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

from . import _native
from ._results import SHOWN_ROWS, Tabular, html_table

_PROBABILITY = "p_"
_ROWS_AT_ONCE = 1024


class Prediction(NamedTuple):
    """What a classifier makes of one text. With no `label`, the `outcome` says why."""

    label: str | None
    confidence: float | None
    outcome: str
    probabilities: dict[str, float]
    answered_by: str | None


def _is_numeric(column: str) -> bool:
    return column == "confidence" or column.startswith(_PROBABILITY)


def _restore(columns: dict[str, list[Any]], index: Any) -> "Predictions":
    return Predictions(_native.Predictions(columns, list(filter(_is_numeric, columns))), index)


class Predictions(Tabular, Sequence[Prediction]):
    """A prediction for each text, in order. They are kept as Arrow columns: `label`, `confidence`,
    `outcome`, `p_LABEL` for each label, and with a second opinion `answered_by`."""

    def __init__(self, columns: _native.Predictions, index: Any) -> None:
        self._columns = columns
        self._index = index

    @property
    def labels(self) -> list[str | None]:
        """Each text's label, or `None`."""
        return self._columns.cells("label", 0, len(self))

    @property
    def confidences(self) -> list[float | None]:
        """The probability of each text's likeliest label, or `None`."""
        return self._columns.cells("confidence", 0, len(self))

    def to_dict(self) -> dict[str, list[Any]]:
        """A list for each column."""
        return self._between(0, len(self))

    def to_pandas(self) -> Any:
        """A pandas data frame. If the texts came from pandas, it has their index."""
        import pandas

        columns = {
            name: pandas.Series(cells, self._index, "float32" if _is_numeric(name) else None)
            for name, cells in self.to_dict().items()
        }
        return pandas.DataFrame(columns)

    def to_polars(self) -> Any:
        """A Polars data frame."""
        import polars

        return polars.DataFrame(_Stream(self._columns))

    def to_arrow(self) -> Any:
        """A PyArrow table, with no copying."""
        import pyarrow

        return pyarrow.table(self)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._columns.stream()

    def __len__(self) -> int:
        return len(self._columns)

    @overload
    def __getitem__(self, place: int) -> Prediction: ...
    @overload
    def __getitem__(self, place: slice) -> list[Prediction]: ...
    def __getitem__(self, place: int | slice) -> Prediction | list[Prediction]:
        if isinstance(place, slice):
            return [self[row] for row in range(len(self))[place]]
        row = range(len(self))[place]
        return next(self._rows(row, row + 1))

    def __iter__(self) -> Iterator[Prediction]:
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from self._rows(start, start + _ROWS_AT_ONCE)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Predictions | list):
            return NotImplemented
        return list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.to_dict(), self._index)

    def __repr__(self) -> str:
        labels = ", ".join(map(str, self._columns.cells("label", 0, 5)))
        return f"<{len(self):,} predictions: {labels}{', ...' * (len(self) > 5)}>"

    def _repr_html_(self) -> str:
        return html_table(self._between(0, SHOWN_ROWS), len(self))

    def _between(self, start: int, stop: int) -> dict[str, list[Any]]:
        return {name: self._columns.cells(name, start, stop) for name in self._columns.names}

    def _rows(self, start: int, stop: int) -> Iterator[Prediction]:
        columns = self._between(start, stop)
        scores = {
            name.removeprefix(_PROBABILITY): cells
            for name, cells in columns.items()
            if name.startswith(_PROBABILITY)
        }
        models = columns.get("answered_by")
        for row, label in enumerate(columns["label"]):
            yield Prediction(
                label,
                columns["confidence"][row],
                columns["outcome"][row],
                {name: cells[row] for name, cells in scores.items() if cells[row] is not None},
                models[row] if models else None,
            )


class _Stream:
    """The columns alone. Polars would read a sequence row by row."""

    def __init__(self, columns: _native.Predictions) -> None:
        self._columns = columns

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._columns.stream()


def span_of(fields: dict[str, int]) -> tuple[int, int]:
    return fields["start"], fields["end"]


class Word(NamedTuple):
    """One word's part in a score. The `weight` is above zero if it is for the label."""

    text: str
    span: tuple[int, int]
    weight: float
    toward: str


class Explanation(Tabular):
    """Why `label` beat `against`: `base` and the weights of the `words` add up to `score`.

    It is `exact` for a linear model; otherwise a weight is what removing that word costs. A text
    with no confidence has no label and no words.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self.label: str | None = fields["label"] or None
        self.against: str | None = fields["against"] or None
        self.score: float = fields["score"]
        self.base: float = fields["base"]
        self.exact: bool = fields["exact"]
        self.words = [
            Word(word["text"], span_of(word["span"]), word["weight"], word["toward"])
            for word in fields["words"]
        ]

    def to_dict(self) -> dict[str, list[Any]]:
        """A row for each word."""
        return {name: [getattr(word, name) for word in self.words] for name in Word._fields}

    def __repr__(self) -> str:
        words = ", ".join(f"{word.text!r} {word.weight:+.2f}" for word in self.words)
        return f"<{self.label} against {self.against}: {words}>"


class Opinion(NamedTuple):
    """One topic of a text, what the text says of it, and the characters that show it."""

    topic: str
    label: str
    confidence: float
    span: tuple[int, int]


def opinions_of(found: list[dict[str, Any]]) -> list[Opinion]:
    return [Opinion(o["topic"], o["label"], o["confidence"], span_of(o["span"])) for o in found]


class Opinions(Tabular, list[list[Opinion]]):
    """The opinions of each text, in order."""

    def to_dict(self) -> dict[str, list[Any]]:
        """A row for each opinion. Its `row` is the position of its text."""
        found = [(row, *one) for row, opinions in enumerate(self) for one in opinions]
        columns = ("row", *Opinion._fields)
        return {name: [one[place] for one in found] for place, name in enumerate(columns)}
