"""Every failure that Stoker expects. Anything else that is raised is a bug."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stoker.model.diagnostics import Diagnostic, DiagnosticCode


class StokerError(Exception):
    """A failure with a cause that the user can act on. `hint` is the next step."""

    def __init__(
        self,
        message: str,
        *,
        hint: str | None = None,
        diagnostic_code: DiagnosticCode | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.diagnostic_code = diagnostic_code


class TemplateError(StokerError):
    """One or more errors in a template, an environment or the parameters."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        errors = [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]
        super().__init__("\n".join(map(str, errors or self.diagnostics)))


class StateError(StokerError):
    """The state database or its key cannot be read or written."""


class LeaseLost(StateError):
    """Another runner has taken over the stack, so this runner must stop writing."""


class NotFound(StokerError):
    """No such stack, resource or output, or no object in the cloud with a given name."""


class Ambiguous(StokerError):
    """A name matches several objects. The message lists them."""


class StackBusy(StokerError):
    """Another runner has locked the stack. The message names that runner."""


class Refused(StokerError):
    """A change is refused, because of protection, data loss, or absence from the approved plan."""


class StackExists(Refused):
    """The project has a live stack of this name, which another state database records."""


class ResourceFailed(StokerError):
    """The cloud accepted the request, but the object did not become usable."""


class TimedOut(StokerError):
    """A wait reached its time limit."""


@dataclass(frozen=True, slots=True)
class Blocker:
    """A cloud object that prevents the deletion of another object."""

    kind: str
    id: str
    name: str = ""
    owner: str = ""
    command: str = ""
    """A shell command that would remove the blocker."""
    attached_to: str = ""
    """The ID of the server, router or zone that it is part of."""
    stack: str = ""
    """The name of the stack in the state that it belongs to."""

    def __str__(self) -> str:
        name = f" ({self.name})" if self.name else ""
        owner = f", owned by {self.owner}" if self.owner else ""
        return f"{self.kind} {self.id}{name}{owner}"


class Blocked(StokerError):
    """A deletion is blocked by objects that the stack does not own."""

    def __init__(self, blockers: Sequence[Blocker]) -> None:
        self.blockers = list(blockers)
        commands = "; ".join(blocker.command for blocker in blockers if blocker.command)
        super().__init__(
            "blocked by " + " and ".join(map(str, blockers)),
            hint=f"To clear the way: {commands}" if commands else None,
        )


class CloudError(StokerError):
    """An error reply from the cloud, or a missing reply. The subclass says which kind."""

    def __init__(
        self,
        message: str,
        *,
        hint: str | None = None,
        service: str = "",
        status: int | None = None,
        error_type: str = "",
        request_id: str = "",
    ) -> None:
        super().__init__(message, hint=hint)
        self.service = service
        self.status = status
        self.error_type = error_type
        self.request_id = request_id


class Gone(CloudError):
    """The service itself confirms that the requested object does not exist."""


class NotReady(CloudError):
    """The request was not carried out, and the service did not become ready in time."""


class Unsure(CloudError):
    """A write that may or may not have been carried out, and that may still take effect."""


class Busy(CloudError):
    """The object stayed in a pending state."""


class InUse(CloudError):
    """Something depends on the object."""


class Duplicate(CloudError):
    """The object exists already."""


class QuotaExceeded(CloudError):
    """The object would exceed the project's quota."""


class Forbidden(CloudError):
    """The credentials do not allow it."""


class Invalid(CloudError):
    """The request is wrong, or refers to something that does not exist."""


class AuthenticationFailed(CloudError):
    """Keystone refused the credentials."""


class ServiceAbsent(CloudError):
    """The catalog has no such service. This does not mean that the service is down."""
