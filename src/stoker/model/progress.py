"""How a run reports its progress and its outcome to the caller."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocker
from stoker.model.stack import Event


class Observer:
    """Override the methods that you need. They run on the event loop, so they must not block."""

    def event(self, event: Event) -> None: ...

    def waiting(self, path: str, what: str | None) -> None:
        """A resource, started or not, is waiting for `what`. None means that the wait has ended."""

    def retrying(self, path: str, why: str) -> None: ...

    def paused(self, path: str, hook: str) -> None:
        """A resource has stopped at a hook, and waits for the hook to be cleared."""

    def warning(self, diagnostic: Diagnostic) -> None: ...


@dataclass(frozen=True, slots=True)
class ServerReport:
    """The facts about a server whose guest failed, or did not answer."""

    id: str
    resource: str = ""
    """Its path, or "" if the server is not in this stack."""
    name: str = ""
    findings: Sequence[str] = ()
    """Sentences about its status, its route out and its security groups."""
    console: Sequence[str] = ()
    """The relevant last lines of its console log, with secrets masked."""

    @property
    def title(self) -> str:
        first, *others = dict.fromkeys(filter(None, (self.resource, self.name, self.id)))
        return f"Server {first} ({', '.join(others)})" if others else f"Server {first}"

    @property
    def summary(self) -> str:
        """Everything but the console log, which not every reader of a stack may see."""
        return " ".join([f"{self.title}.", *self.findings])


@dataclass(frozen=True, slots=True)
class Failure:
    resource: str
    message: str
    hint: str | None = None
    position: str = ""
    error: str = ""
    """The name of the error's class."""
    blockers: tuple[Blocker, ...] = ()
    servers: tuple[ServerReport, ...] = ()
    """For a wait condition or a deployment, the servers that it waited for."""


@dataclass(slots=True)
class Outcome:
    stack: str
    state: str
    """Such as `CREATE_COMPLETE`."""
    reason: str = ""
    failures: list[Failure] = field(default_factory=list)
    """Root causes only, earliest first."""
    skipped: list[str] = field(default_factory=list)
    """Resources that were not started, because of a failure or a cancel."""
    cancelled: bool = False
    seconds: float = 0.0

    @property
    def ok(self) -> bool:
        return self.state.endswith("_COMPLETE") and not self.failures
