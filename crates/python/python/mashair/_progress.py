"""Showing how far long work has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Progress: TypeAlias = bool | Callable[[float], object] | None
"""Whether to show a bar, or a function that hears the fraction done. By default there is a bar in
a terminal or a notebook, once the work has taken a second."""

_QUIET_SECONDS = 1.0
_WIDTH = 30


def unheard(_done: float) -> None:
    pass


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def showing(doing: str, progress: Progress) -> Iterator[Callable[[float], object]]:
    """Gives the function that the native module calls while it works."""
    if callable(progress):
        yield progress
        return
    start, shown = time.monotonic(), ""

    def draw(done: float) -> None:
        nonlocal shown
        seconds = time.monotonic() - start
        if progress or (progress is None and seconds > _QUIET_SECONDS and _is_watched()):
            line = f"{doing} [{'#' * int(done * _WIDTH):<{_WIDTH}}] {done:4.0%} {seconds:.0f} s"
            if line != shown:
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
                shown = line

    try:
        yield draw
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
