"""Lets low-level code, such as the HTTP client, report to the engine about the current work."""

from contextvars import ContextVar


class Activity:
    """The work that the current task is part of. This base class is a default that does nothing."""

    def waiting(self, what: str) -> None:
        """Report what the work is waiting for, such as "the server to become ACTIVE"."""

    def retrying(self, why: str) -> None:
        """Report that a request will be sent again."""

    def unanswered(self) -> None:
        """Report that a repeatable write got no definite reply, so it may still take effect."""

    async def before_write(self) -> None:
        """Called before each write is sent. Raises if the run must not send any more writes."""


activity: ContextVar[Activity] = ContextVar("activity", default=Activity())  # noqa: B039
