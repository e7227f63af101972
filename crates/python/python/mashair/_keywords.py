"""Keywords as the JSON that the native module takes."""

import json
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"a setting cannot be a {type(value).__name__}")


def encode(value: object) -> str:
    return json.dumps(value, default=_plain, allow_nan=False)


def names(given: Any) -> list[str]:
    """One name or several, as a list."""
    if given is None:
        return []
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return [str(name) for name in ([given] if is_one else given)]


def count(keyword: str, value: Any) -> int | None:
    if value is None:
        return None
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{keyword}` must be an int, not {type(value).__name__}") from None
    if not 0 <= number < 2**63:
        raise ValueError(f"`{keyword}` must be from 0 to 2**63, not {number}")
    return number


def pairs(keyword: str, given: Mapping[str, Any] | None) -> list[tuple[str, Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"`{keyword}` must be a dict, not {type(given).__name__}")
    return list((given or {}).items())
