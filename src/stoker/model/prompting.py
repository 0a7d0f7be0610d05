"""Lets low-level code, such as the sign-in, pause a progress display while it asks the user."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

pause_display: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "pause_display", default=nullcontext
)
"""Gives a context in which nothing else writes to the terminal."""
