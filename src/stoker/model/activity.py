"""Lets code deep inside one resource's work report to whoever is running that work."""

from contextvars import ContextVar


class Activity:
    """The work that the current task is part of. This one belongs to nobody, and does nothing."""

    def waiting(self, what: str) -> None:
        """Say what is awaited, as in "the server to become ACTIVE"."""

    def retrying(self, why: str) -> None:
        """Say that a request will be sent again."""

    def unanswered(self) -> None:
        """Say that a repeatable write got no sure reply, so a copy of it may still land."""

    async def before_write(self) -> None:
        """Called before each write leaves. Raises if the run may send nothing more."""


activity: ContextVar[Activity] = ContextVar("activity", default=Activity())  # noqa: B039
