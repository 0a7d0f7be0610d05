"""Checks that each replacement, rebuild and deletion is allowed, and was in the approved plan."""

from collections.abc import Iterable, Sequence, Set

from stoker.engine.data_loss import data_lost, replaces_lost_data
from stoker.engine.decide import Decision
from stoker.engine.identity import covers, is_under
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.errors import Refused
from stoker.model.instance import Instance, Phase
from stoker.model.plan import Change
from stoker.model.shell import shell_command

_OUTCOMES = {
    "replace": "be replaced",
    "rebuild": "be rebuilt",
    "erase": "lose data",
    "delete": "be deleted",
}


def destructive_steps(changes: Iterable[Change]) -> set[tuple[str, str]]:
    """The destructive steps that a plan permits, as pairs of path and step."""
    steps = set()
    for change in changes:
        if change.action == "delete":
            steps.add((change.resource, "delete"))
        if change.action == "replace":
            steps |= {(change.resource, "replace"), (change.resource, "delete")}
        if change.rebuild or (change.action == "replace" and change.loses_data):
            steps.add((change.resource, "rebuild"))
        if change.loses_data:
            steps.add((change.resource, "erase"))
    return steps


def restricted(verb: str) -> Refused:
    return Refused(
        f"{verb} is restricted for resource.",
        hint="Lift its restricted_actions in the environment, or undo the change.",
    )


def _because_of(properties: Set[str]) -> str:
    return f", because of {', '.join(sorted(properties))}" if properties else ""


class Guard:
    def __init__(self, session: Session, approved: Sequence[Change] | None = None) -> None:
        """If `approved` is None, only protection and `restricted_actions` are checked."""
        self._stack = session.stack.name
        self._inventory = session.inventory
        self._protected = session.detail.protected
        self._project_protected = session.detail.project_protected
        self._approved = None if approved is None else destructive_steps(approved)

    def check_change(self, node: Node, decision: Decision) -> None:
        verb = decision.verb
        if verb in node.definition.restricted_actions and (decision.changed or decision.destroys):
            raise restricted(str(verb))
        impact = decision.impact
        if decision.replaces_created:
            self._check(node.path, "replace", _because_of(impact.replace))
        if decision.wipes:
            step = "rebuild" if impact.rebuild else "erase"
            self._check(node.path, step, _because_of(impact.rebuild))
        is_approved = self._approved is None or (node.path, "erase") in self._approved
        if not is_approved and replaces_lost_data(self._inventory, decision):
            raise Refused(
                "it no longer exists and would be created without its data, "
                "which the plan did not show",
                hint="Run `stoker up` again to see a plan that does.",
            )

    def check_deletion(self, instance: Instance, *, retained: bool = False) -> None:
        if instance.was_created:
            self._check(instance.path, "delete", planned=instance.phase is not Phase.CURRENT)
        if self._approved is not None and data_lost(self._inventory, instance, retained=retained):
            self._check(instance.path, "erase")

    def _check(self, path: str, step: str, because: str = "", *, planned: bool = False) -> None:
        what = f"it would {_OUTCOMES[step]}{because}"
        for protected in self._protected:
            if is_under(path, protected):
                command = shell_command("stoker unprotect", self._stack, *filter(None, [protected]))
                raise Refused(f"{what}, but it is protected", hint=f"To allow it: {command}")
        for pattern in self._project_protected:
            if covers(pattern, path):
                hint = f"To allow it, remove {pattern} from `protect` in stoker.yaml."
                hint += " If it was only renamed, add it to `moved`." * (step == "delete")
                raise Refused(f"{what}, but it is protected", hint=hint)
        if not planned and self._approved is not None and (path, step) not in self._approved:
            raise Refused(
                f"{what}, which the plan did not show",
                hint="Nothing was done to it. Run `stoker up` again to see a plan that does.",
            )
