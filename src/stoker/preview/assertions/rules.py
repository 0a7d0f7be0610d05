"""Applies the rules to a plan, and to its run for the values that the plan did not know."""

import asyncio
import os
from collections.abc import Iterable, Set

from stoker.engine.identity import ancestors
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.run_checks import RunChecks
from stoker.engine.session import Session
from stoker.engine.tree import END, Key, Node, Scope
from stoker.model.assertion import Assertion, Mismatch
from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import Refused, TemplateError
from stoker.model.plan import Change
from stoker.model.values import Secret, Unknown, Value, same
from stoker.preview.assertions.evaluation import (
    asks_reach,
    evaluate,
    evaluate_placed,
    reads_one_item,
    reads_openings,
)
from stoker.preview.assertions.outlook import is_unexpanded
from stoker.preview.assertions.stack_view import OUTPUTS, StackView


async def enforce_rules(session: Session, prepared: PreparedPlan) -> None:
    """Raises `TemplateError` if the plan breaks a rule. Otherwise its run checks the rest."""
    view = StackView(session, prepared.plan.changes, prepared)
    checks = _RuleChecks(session, view, prepared.selected)
    if broken := await checks.mismatches(session.rules):
        raise TemplateError([*prepared.plan.diagnostics, *map(checks.diagnostic, broken)])
    prepared.plan.diagnostics += checks.undecided()
    prepared.run_checks = checks


async def enforce_rules_on_deletion(session: Session, changes: Iterable[Change]) -> None:
    """A deleted stack has no resources, so only the rules for each change apply."""
    checks = _RuleChecks(session, StackView(session, changes, None), None)
    if broken := await checks.mismatches(rule for rule in session.rules if rule.each == "change"):
        raise TemplateError(map(checks.diagnostic, broken))


class _RuleChecks(RunChecks):
    def __init__(self, session: Session, view: StackView, selected: Set[Key] | None) -> None:
        self._session = session
        self._view = view
        self._selected = selected
        self._waits_for: dict[Assertion, set[str]] = {rule: set() for rule in session.rules}
        self._lock = asyncio.Lock()

    async def mismatches(
        self, rules: Iterable[Assertion], path: str | None = None
    ) -> list[Mismatch]:
        """`path` is the only resource whose values have changed since the last check."""
        found: list[Mismatch] = []
        for rule in rules:
            if path and reads_one_item(rule):
                verdict = await evaluate(rule, self._view, path)
            else:
                verdict = await evaluate_placed(rule, self._view)
            self._waits_for[rule] |= verdict.waits_for
            found += [each for each in verdict.mismatches if await self._answers_for(each)]
        return found

    async def _answers_for(self, mismatch: Mismatch) -> bool:
        """A run that is limited to some resources cannot correct others, but may expose them."""
        rule, node = mismatch.assertion, self._view.nodes.get(mismatch.resource or "")
        if self._selected is None or node is None or asks_reach(rule):
            return True
        if not self._selected.isdisjoint([node.first, *((END, p) for p in ancestors(node.path))]):
            return True
        assert self._view.outlook
        return reads_openings(rule) and node.path in await self._view.outlook.in_new_openings()

    def undecided(self) -> list[Diagnostic]:
        reason = "reads a value that is not known yet, so the run checks it before the write"
        return [
            Diagnostic("warning", f'the rule "{rule.title}" {reason}', rule.position)
            for rule, paths in self._waits_for.items()
            if paths
        ]

    async def before_write(self, node: Node) -> None:
        view, path = self._view, node.path
        assert view.outlook
        planned, view.nodes[path] = view.nodes.get(path), node
        is_late_scope = is_unexpanded(planned) if planned else node.is_scope
        is_as_planned = planned is not None and _agrees(planned.properties, node.properties)
        due = [
            rule
            for rule, paths in self._waits_for.items()
            if path in paths or is_late_scope or not is_as_planned
        ]
        if not due:
            return
        async with self._lock:
            view.outlook.invalidate()
            if is_late_scope:
                self._add_contents(path, await view.outlook.dry_run())
            self._refuse(await self.mismatches(due, None if is_late_scope else path), path)

    async def after_outputs(self, root: Scope) -> None:
        assert self._view.outlook
        self._view.root = root
        self._view.outlook.invalidate()
        due = [rule for rule, paths in self._waits_for.items() if paths]
        self._refuse(await self.mismatches(due), OUTPUTS)

    def _add_contents(self, scope: str, dry_run: DryRun) -> None:
        """The contents take the place of any sample members that the plan had."""
        view, inside = self._view, f"{scope}/"
        samples = {path for path in view.nodes if path.startswith(inside)} - dry_run.nodes.keys()
        view.changes = [change for change in view.changes if change.resource not in samples]
        for path in sorted(samples):
            type = view.nodes.pop(path).definition.type
            if self._session.inventory.current(path):
                view.changes.append(Change(path, type, "delete"))
        planned = {change.resource for change in view.changes}
        for path, node in dry_run.nodes.items():
            if path.startswith(inside):
                view.nodes[path] = node
                decision = dry_run.decisions.get(path)
                if decision and decision.verb and path not in planned:
                    view.changes.append(Change(path, node.definition.type, decision.verb))

    def diagnostic(self, mismatch: Mismatch) -> Diagnostic:
        return Diagnostic(
            "error",
            self._message(mismatch),
            self._position(mismatch.resource) or mismatch.assertion.position,
            _advice(mismatch),
            mismatch.resource,
        )

    def _refuse(self, mismatches: list[Mismatch], path: str) -> None:
        for mismatch in mismatches:
            other = f"{mismatch.resource}: " if mismatch.resource not in (None, path) else ""
            raise Refused(other + self._message(mismatch), hint=_advice(mismatch))

    def _message(self, mismatch: Mismatch) -> str:
        title = mismatch.assertion.title
        if mismatch.error:
            return self._session.scrub(f'the rule "{title}" cannot be checked: {mismatch.error}')
        is_plain = mismatch.expected is True and mismatch.actual is False
        detail = mismatch.reason if is_plain else str(mismatch)
        return self._session.scrub(f'it breaks the rule "{title}"' + f": {detail}" * bool(detail))

    def _position(self, path: str | None) -> Position | None:
        if node := self._view.nodes.get(path or ""):
            return node.definition.position
        stored = self._session.inventory.at(path) if path else ()
        return next((Position.parse(instance.position) for instance in stored), None)


def _advice(mismatch: Mismatch) -> str:
    where = mismatch.assertion.position
    file = os.path.basename(where.file)  # The service's users need not see the operator's folders.
    return f"change the template or its inputs; the rule is on line {where.line} of {file}"


def _agrees(planned: Value, actual: Value) -> bool:
    """Whether every value that the plan knew is unchanged."""
    if isinstance(planned, Unknown):
        return True
    if isinstance(planned, Secret) or isinstance(actual, Secret):
        return _agrees(*(v.value if isinstance(v, Secret) else v for v in (planned, actual)))
    if isinstance(planned, dict) and isinstance(actual, dict):
        return planned.keys() == actual.keys() and all(
            _agrees(value, actual[key]) for key, value in planned.items()
        )
    if isinstance(planned, list) and isinstance(actual, list):
        return len(planned) == len(actual) and all(map(_agrees, planned, actual))
    return same(planned, actual)
