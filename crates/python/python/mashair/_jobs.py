"""Training, teaching, cross-validation, satisfaction and agreement.

Each takes its `data` as a list or a column of texts, a data frame, a dict of columns, a file, or
the name of a data set. In a frame or a file the text and label columns are found as the command
finds them, and the keywords of `Reading` overrule that.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._classifier import Classifier, Device, opened
from ._columns import (
    Column,
    Data,
    Path,
    Reading,
    is_path,
    listed,
    named_columns,
    read_options,
    rows_of,
)
from ._keywords import count, encode, names, pairs
from ._progress import Progress, showing
from ._results import Error, Record, Report, decode, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

Settings = Mapping[str, Any]
Choices = Mapping[str, Sequence[Any]]


def _choices(keyword: str, given: Choices | None) -> list[tuple[str, list[Any]]]:
    return [(key, listed(values, f"{keyword}[{key!r}]")) for key, values in pairs(keyword, given)]


def _adjusted(
    settings: Settings | None, search: Choices | None, seed: int | None, device: Device | None
) -> str:
    return encode(
        {
            "settings": pairs("settings", settings),
            "search": dict(_choices("search", search)),
            "seed": count("seed", seed),
            "device": device,
        }
    )


def _named(keyword: str, given: Column | str | None) -> tuple[str | None, Column | None]:
    """The name of a column, and its cells if they were given in place of a name."""
    return (given, None) if isinstance(given, str | None) else (keyword, given)


def _recipe(recipe: Path) -> str:
    if not is_path(recipe):
        raise TypeError(f"`recipe` must be a name or a path, not {type(recipe).__name__}")
    return os.fspath(recipe)


def train(
    data: Data,
    labels: Column | None = None,
    *,
    recipe: Path = "default",
    settings: Settings | None = None,
    search: Choices | None = None,
    weights: Column | None = None,
    seed: int | None = None,
    device: Device | None = None,
    progress: Progress = None,
    **reading: Unpack[Reading],
) -> Classifier:
    """Fits a named recipe, or a TOML file's, to labelled texts.

    `settings` changes dotted keys, as in `{"analyzer.stemmer": "khoja"}`. `search` chooses among
    values inside the training rows. `weights` says how much each labelled row counts.
    """
    rows, adjusted = rows_of(data, reading, labels), _adjusted(settings, search, seed, device)
    counts = None if weights is None else listed(weights, "weights")
    with showing("training", progress) as bar:
        model, notes = _native.train(rows, counts, _recipe(recipe), adjusted, bar)
    warn(notes + model.notes)
    return Classifier(model, {"device": device})


def train_topics(
    data: Data,
    topics: Column | str | None = None,
    labels: Column | None = None,
    *,
    recipe: Path = "default",
    settings: Settings | None = None,
    seed: int | None = None,
    progress: Progress = None,
    **reading: Unpack[Reading],
) -> Classifier:
    """Learns topics, which the model's `topics()` then finds.

    `topics` is a column or the name of one. A cell is a list, or reads `price:negative; app`. A
    topic with no polarity of its own has its row's label.
    """
    column, cells = _named("topics", topics)
    rows = rows_of(data, reading, labels, topics=cells)
    adjusted = _adjusted(settings, None, seed, None)
    with showing("training", progress) as bar:
        model, notes = _native.train_topics(rows, column, _recipe(recipe), adjusted, bar)
    warn(notes + model.notes)
    return Classifier(model)


class Student(NamedTuple):
    """A taught `model`, its `agreement` with its teacher on rows kept aside (which is not an
    accuracy), each row's label from the teacher if it has one, and a `summary` of those rows."""

    model: Classifier
    agreement: Record | None
    teacher_labels: list[str | None]
    summary: str

    def __repr__(self) -> str:
        return f"<Student: {self.summary}; agreement {self.agreement}>"


def teach(
    data: Data,
    teacher: Classifier | Path,
    *,
    labels: Column | None = None,
    budget: int = 2000,
    topics: bool | Sequence[str] = False,
    recipe: Path = "default",
    settings: Settings | None = None,
    seed: int | None = None,
    device: Device | None = None,
    progress: Progress = None,
    **reading: Unpack[Reading],
) -> Student:
    """Has `teacher` label at most `budget` of the texts that have no label, and fits a fast model
    to those and to the rest of the `labels`. `topics` is true, or names, to teach topics."""
    rows, adjusted = rows_of(data, reading, labels), _adjusted(settings, None, seed, device)
    count("budget", budget)
    model = opened(teacher, budget)._model
    taught = [] if topics is True else names(topics) if topics else None
    with showing("teaching", progress) as bar:
        (student, about), notes = _native.teach(
            rows, model, budget, taught, _recipe(recipe), adjusted, bar
        )
    warn(notes + student.notes)
    return Student(Classifier(student, {"device": device}), *decode(about))


def cross_validate(
    data: Data,
    labels: Column | None = None,
    *,
    recipe: Path | Sequence[Path] = "default",
    settings: Settings | None = None,
    search: Choices | None = None,
    vary: Choices | None = None,
    folds: int = 10,
    repeats: int = 1,
    holdout: float | None = None,
    groups: Column | str | None = None,
    topics: Column | str | None = None,
    by_row: bool = False,
    seed: int | None = None,
    device: Device | None = None,
    progress: Progress = None,
    **reading: Unpack[Reading],
) -> Report:
    """Scores one recipe or several, at each value in `vary`, on rows that they did not learn from.

    Copies of a text stay in one fold unless `by_row`, and so do rows of the same `groups`, which
    is a column or the name of one. `holdout` tests once on that share of the rows. With
    `topics`, as `train_topics` takes them, it scores those.
    """
    if groups is not None and topics is not None:
        raise Error("`groups` cannot be given with `topics`")
    group_column, groups = _named("groups", groups)
    topic_column, topics = _named("topics", topics)
    recipes = recipe if isinstance(recipe, Sequence) and not is_path(recipe) else [recipe]
    plan = {
        "recipes": [_recipe(one) for one in recipes],  # type: ignore[arg-type]
        "vary": _choices("vary", vary),
        "folds": count("folds", folds),
        "repeats": count("repeats", repeats),
        "holdout": holdout,
        "by_row": bool(by_row),
        "group_column": group_column,
        "topic_column": topic_column,
        "seed": count("seed", seed),
    }
    rows = rows_of(data, reading, labels, groups=groups, topics=topics)
    adjusted = _adjusted(settings, search, seed, device)
    with showing("evaluating", progress) as bar:
        shown, notes = _native.cross_validate(rows, encode(plan), adjusted, bar)
    warn(notes)
    return Report(shown, "results")


def satisfaction(
    data: Data,
    labels: Column | None = None,
    *,
    by: str | Sequence[str] | None = None,
    model: Classifier | Path | None = None,
    labelled: Data | None = None,
    among: Sequence[str] | None = None,
    date_column: str | None = None,
    period: Literal["day", "week", "month"] = "month",
    date_order: Literal["day-first", "month-first"] | None = None,
    complaints: int = 10,
    survey: Mapping[str, float] | None = None,
    language: Literal["en", "ar"] = "en",
    progress: Progress = None,
    **reading: Unpack[Reading],
) -> Report:
    """The satisfied share of each group of the columns `by`, with its complaints and its trend.

    Rows are judged by `model`, or else by their labels, or else by the built-in model. A model's
    errors are corrected by the rows that have labels, or by a `labelled` random sample of the
    rows. `among` narrows the labels, and `survey` has fractions to set beside the groups'.
    """
    breakdown = {
        "by": names(by),
        "date_column": date_column,
        "period": period,
        "date_order": date_order,
        "complaints": count("complaints", complaints),
        "survey": dict(pairs("survey", survey)),
        "language": language,
    }
    own: dict[str, Any] = dict(reading)
    sample = None
    if labelled is not None:
        shared = {key: value for key, value in own.items() if key in ("map_labels", "encoding")}
        sample = rows_of(labelled, {**shared, "label_column": own.pop("label_column", None)})
    rows = rows_of(data, own, labels, keep=among)
    judge = None if model is None else opened(model)._model
    with showing("measuring", progress) as bar:
        shown, notes = _native.satisfaction(rows, judge, sample, encode(breakdown), bar)
    warn(notes)
    return Report(shown, "groups")


def agreement(
    data: Data,
    raters: Sequence[str] | None = None,
    *,
    polarity: bool = False,
    missing: Literal["complete", "pooled", "per-item"] = "complete",
    **reading: Unpack[Reading],
) -> Report:
    """How far raters agree. `majority` has each row's majority label, or `None`.

    `data` has a column for each of the `raters`, or is a list of each rater's copy of a workbook.
    With `polarity`, strongly positive counts as positive. `missing` is for Fleiss' kappa.
    """
    if named_columns(data) is None:
        rows, files = None, [data] if is_path(data) else listed(data, "data")
    else:
        rows, files = rows_of(data, reading), []
    options = read_options(reading)
    (shown, majority), notes = _native.agreement(
        rows, files, options, names(raters), bool(polarity), missing
    )
    warn(notes)
    report = Report(shown, "majority")
    report["majority"] = majority
    return report
