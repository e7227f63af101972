"""Classifiers and their topics."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _native
from ._columns import Column, Data, Path, Reading, index_of, named_columns, rows_of, texts_of
from ._keywords import count, encode, names
from ._predictions import Explanation, Opinion, Opinions, Prediction, Predictions, opinions_of
from ._progress import Progress, showing, unheard
from ._results import Error, Record, Report, decode, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

Device: TypeAlias = Literal["cpu", "cuda", "metal"]
Precision: TypeAlias = Literal["f32", "int8"]
_Step: TypeAlias = tuple[str, tuple[Any, ...]]


class Classifier:
    """Gives texts a label and a probability. It never changes, so threads can share one.

    Get one from `Classifier.builtin`, `Classifier.load` or `mashair.train`.
    """

    def __init__(
        self,
        model: _native.Model,
        placement: dict[str, Any] | None = None,
        steps: tuple[_Step, ...] = (),
    ) -> None:
        if not isinstance(model, _native.Model):
            raise TypeError("use `Classifier.load(model)` or `Classifier.builtin()`")
        self._model = model
        # What a model file does not hold, and a pickle must.
        self._placement = placement or {}
        self._steps = steps

    @staticmethod
    def builtin() -> Classifier:
        """The built-in model: positive, negative or neutral, with no set-up."""
        return Classifier(_native.Model.builtin())

    @staticmethod
    def load(
        model: Path,
        *,
        labels: Sequence[str] | None = None,
        device: Device | None = None,
        precision: Precision | None = None,
        llm_url: str | None = None,
        budget: int | None = None,
        guidelines: str | None = None,
        cache: bool = True,
        progress: Progress = None,
    ) -> Classifier:
        """Opens `builtin`, a saved model, a Hugging Face folder, `hf:ORG/NAME` or `llm:NAME`.

        It chooses among `labels`, if they are given. `device` and `precision` say how an encoder
        runs. A chat model is at `llm_url` or `OPENAI_BASE_URL`, is sent at most `budget` texts in
        its life (2,000 by default), reads `guidelines` on what the labels mean, and keeps its
        answers on disk unless `cache` is false.
        """
        placement = {"device": device, "precision": precision}
        chat = {"llm_url": llm_url, "budget": count("budget", budget), "guidelines": guidelines}
        options = encode({"labels": names(labels), "cache": bool(cache), **chat, **placement})
        with showing("loading", progress) as bar:
            opened = _native.Model.open(model, options, bar)
        return Classifier(opened, placement, (("among", (names(labels),)),))

    @staticmethod
    def from_bytes(
        data: bytes, *, device: Device | None = None, precision: Precision | None = None
    ) -> Classifier:
        """Reads the bytes of a model file."""
        return _restore(data, {"device": device, "precision": precision}, False, ())

    def to_bytes(self) -> bytes:
        """The bytes of its model file."""
        return self._model.to_bytes()

    def save(self, path: Path) -> None:
        """Writes a model file, which the command and Rust open too. It replaces only a model.

        The file holds no threshold, narrowing or second opinion.
        """
        self._model.save(path)

    @property
    def name(self) -> str:
        """The name that it was loaded by, or else its recipe's."""
        return self._model.name

    @property
    def labels(self) -> list[str]:
        """The labels that it may answer with."""
        return self._model.labels

    @property
    def notes(self) -> list[str]:
        """What its training had to say."""
        return self._model.notes

    @property
    def usage(self) -> Record | None:
        """The rows and tokens that its chat model has used, if it has one."""
        usage: Record | None = decode(self._model.usage())
        return usage

    def among(self, labels: Sequence[str]) -> Classifier:
        """The same model, choosing among these labels only."""
        labels = names(labels)
        return self._then(self._model.among(labels), "among", labels)

    def unsure_below(self, threshold: float) -> Classifier:
        """The same model, giving no label when its confidence is below `threshold`."""
        return self._then(self._model.unsure_below(threshold), "unsure_below", threshold)

    def with_second_opinion(
        self, model: Classifier | Path, share: float = 0.2, below: float | None = None
    ) -> Classifier:
        """The same model, with another that answers the least sure `share` of each batch, or else
        every text whose confidence is `below` a threshold."""
        second = opened(model)
        both = self._model.with_second_opinion(second._model, share, below)
        return self._then(both, "with_second_opinion", second, share, below)

    def predict(self, text: str | None) -> Prediction:
        """Classifies one text."""
        return Prediction._make(self._model.predict(text, unheard))

    def predict_batch(
        self, texts: Column | Data, *, text_column: str | None = None, progress: Progress = None
    ) -> Predictions:
        """Classifies a list or a column on all cores. A missing text gets no label.

        A model that was trained on other columns too takes the data frame, and its `text_column`
        if that is not evident.
        """
        with showing("classifying", progress) as bar:
            if (self._model.columns or text_column) and named_columns(texts) is not None:
                rows = rows_of(texts, {"text_column": text_column})
                columns = self._model.predict_rows(rows, bar)
            else:
                columns = self._model.predict_batch(texts_of(texts), bar)
        return Predictions(columns, index_of(texts))

    def explain(self, text: str | None) -> Explanation:
        """The words that moved a text's prediction. No chat model is asked."""
        return self.explain_batch([text])[0]

    def explain_batch(self, texts: Column, *, progress: Progress = None) -> list[Explanation]:
        """An explanation for each text."""
        with showing("explaining", progress) as bar:
            explanations = self._model.explain_batch(texts_of(texts), bar)
        return [Explanation(fields) for fields in json.loads(explanations)]

    def topics(self) -> Topics:
        """Its topics. The built-in model has ten, and `mashair.train_topics` learns others."""
        topics = self._model.topics()
        if topics is None:
            raise Error("this model has no topics. Use `Topics.builtin()` or `train_topics`")
        return Topics(topics, (Classifier.topics, (self,)))

    def evaluate(
        self,
        data: Data,
        labels: Column | None = None,
        *,
        progress: Progress = None,
        **reading: Unpack[Reading],
    ) -> Report:
        """Scores it on labelled texts."""
        rows = rows_of(data, reading, labels)
        with showing("evaluating", progress) as bar:
            shown, notes = _native.evaluate(rows, self._model, bar)
        warn(notes)
        return Report(shown, "results")

    def _then(self, model: _native.Model, method: str, *arguments: object) -> Classifier:
        return Classifier(model, self._placement, (*self._steps, (method, arguments)))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._model.asks_chat_model:
            # Each copy would have the whole budget to spend again.
            raise TypeError("a chat model cannot be pickled. Load it where it is used")
        return _restore, (self.to_bytes(), self._placement, self._model.is_builtin, self._steps)

    def __copy__(self) -> Classifier:
        return self

    def __deepcopy__(self, memo: object) -> Classifier:
        return self

    def __repr__(self) -> str:
        return f"<Classifier {self.name!r}: {', '.join(map(repr, self.labels))}>"


def _restore(
    data: bytes, placement: dict[str, Any], was_builtin: bool, steps: tuple[_Step, ...]
) -> Classifier:
    model = Classifier(_native.Model.from_bytes(data, encode(placement), was_builtin), placement)
    for method, arguments in steps:
        model = getattr(model, method)(*arguments)
    return model


def opened(model: Classifier | Path, budget: int | None = None) -> Classifier:
    return model if isinstance(model, Classifier) else Classifier.load(model, budget=budget)


class Topics:
    """Finds what texts speak of, and what they say of each thing."""

    def __init__(
        self, topics: _native.Topics, origin: tuple[Callable[..., Topics], tuple[Any, ...]]
    ) -> None:
        self._topics = topics
        self._origin = origin

    @staticmethod
    def builtin() -> Topics:
        """Ten topics of customers' messages, with no set-up."""
        return Classifier.builtin().topics()

    @staticmethod
    def load(path: Path) -> Topics:
        """The topics of `builtin`, a saved model or a file of keywords. They pickle by the path."""
        whole = path if path == "builtin" else os.path.abspath(path)
        return Topics(_native.Topics.load(path), (Topics.load, (whole,)))

    @staticmethod
    def from_keywords(keywords: str) -> Topics:
        """Topics that their keywords show. Each line is `name: keyword, keyword`."""
        return Topics(_native.Topics.from_keywords(keywords), (Topics.from_keywords, (keywords,)))

    @property
    def names(self) -> list[str]:
        """The topics that it can find."""
        return self._topics.names

    def find(self, text: str | None) -> list[Opinion]:
        """The topics of a text, each at most once."""
        return opinions_of(json.loads(self._topics.find(text)))

    def find_batch(self, texts: Column, *, progress: Progress = None) -> Opinions:
        """The topics of each text of a list or a column."""
        with showing("finding topics", progress) as bar:
            found = self._topics.find_batch(texts_of(texts), bar)
        return Opinions(map(opinions_of, json.loads(found)))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._origin

    def __repr__(self) -> str:
        return f"<Topics: {', '.join(map(repr, self.names))}>"
