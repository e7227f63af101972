"""Normalising and tokenising."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from . import _native
from ._columns import Column, texts_of
from ._keywords import encode, pairs
from ._predictions import span_of
from ._progress import Progress, showing


class Token(NamedTuple):
    """A token after every step, what it is, and the characters that it came from."""

    text: str
    kind: str
    span: tuple[int, int]


class Analyzer:
    """Turns text into tokens: it normalises, splits, removes stop words and stems.

    `settings` changes the preset's dotted keys, as in `{"stop_words.remove": False}`.
    """

    def __init__(
        self,
        preset: Literal["default", "sudanese", "asa", "aracust"] = "default",
        stemmer: Literal["none", "light10", "khoja"] = "none",
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        changes = [("stemmer", stemmer), *pairs("settings", settings)]
        self._arguments = preset, stemmer, dict(changes)
        self._analyzer = _native.Analyzer(preset, encode(changes))

    def normalize(self, text: str | None) -> str:
        """The text in its normal spelling, with nothing else done to it."""
        return self._analyzer.normalize(text)

    def normalize_batch(self, texts: Column, *, progress: Progress = None) -> list[str | None]:
        """Each text of a list or a column in its normal spelling, and `None` for a missing one."""
        with showing("normalising", progress) as bar:
            return self._analyzer.normalize_batch(texts_of(texts), bar)

    def tokenize(self, text: str | None) -> list[str]:
        """The tokens of a text."""
        return self._analyzer.tokenize(text)

    def tokenize_batch(self, texts: Column, *, progress: Progress = None) -> list[list[str] | None]:
        """The tokens of each text of a list or a column, and `None` for a missing one."""
        with showing("tokenising", progress) as bar:
            return self._analyzer.tokenize_batch(texts_of(texts), bar)

    def analyze(self, text: str | None) -> list[Token]:
        """The tokens of a text, with their kinds and spans."""
        tokens = json.loads(self._analyzer.analyze(text))
        return [Token(token, kind, span_of(span)) for token, kind, span in tokens]

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyzer, self._arguments


@cache
def _plain() -> Analyzer:
    return Analyzer(settings={"stop_words.remove": False})


def normalize(text: str | None) -> str:
    """The text without vowel marks and stretching, in one spelling of each letter."""
    return _plain().normalize(text)


def tokenize(text: str | None) -> list[str]:
    """The normalised words, numbers and emoji of a text, stop words included."""
    return _plain().tokenize(text)
