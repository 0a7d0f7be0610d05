"""Adds the facts about a failed resource's servers to the status reasons that the API shows."""

from functools import cached_property

from stoker.engine.identity import is_under
from stoker.model.instance import Instance, Status
from stoker.model.progress import ServerReport
from stoker.model.stack import Operation, Stack
from stoker.model.values import Value
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller


class ServerReports:
    """The reports of a stack's last operation, as one caller may see them."""

    def __init__(self, app: ServiceApp, caller: Caller, stack: Stack) -> None:
        self._app = app
        self._caller = caller
        self._stack = stack

    def added_to(self, reason: str, subject: Stack | Instance | None) -> str:
        """A stack or a nested stack gets the reports of its first failure, as its reason does."""
        if subject is None or subject.status is not Status.FAILED or self._operation is None:
            return reason
        path = subject.path if isinstance(subject, Instance) else ""
        failures = self._operation.record.get("failures", ())
        inside = (failure for failure in failures if is_under(failure["resource"], path))
        first: dict[str, Value] = next(inside, {})
        if first.get("message", "") not in reason:
            return reason  # The resource has been marked unhealthy since.
        reports = [ServerReport(**stored) for stored in first.get("servers", ())]
        lines = [reason, *(report.summary for report in reports if report.summary not in reason)]
        for report in reports if self._may_see_consoles(self._operation) else ():
            if report.console:
                lines.append(f"{report.title}: the end of its console log:")
                lines += [f"| {line}" for line in report.console]
        return "\n".join(lines)

    @cached_property
    def _operation(self) -> Operation | None:
        return self._app.jobs.last_operation(self._stack.id)

    def _may_see_consoles(self, operation: Operation) -> bool:
        """Nova showed the logs to the operation's roles, and may refuse any lesser roles."""
        roles = operation.record.get("roles")
        return self._caller.is_member and roles is not None and self._caller.roles >= set(roles)
