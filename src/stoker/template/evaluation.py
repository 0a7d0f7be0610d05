"""The state of one evaluation: the names in scope, the conditions, and the errors so far.

An expression that has an issue records the issue and evaluates to Unknown. One pass therefore finds
every issue, and reports each only once.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.schema import Schema
from stoker.model.values import Unknown, Value, reveal
from stoker.template.document import Mark, position
from stoker.template.issues import OverLimit, TemplateIssue, kind_of, no_such, quote
from stoker.template.limits import Limits

FAILED = Unknown("a mistake is corrected")

_MOST_SEARCHES = 100


class Siblings(Protocol):
    """The other resources of a template. A method may return Unknown or Secret, or raise
    StokerError.
    """

    def reference(self, name: str) -> Value: ...

    def attribute(
        self, name: str, attribute: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        """The value, and the part of the path that is still to be followed into it."""

    def attributes(self, name: str) -> Value: ...


class UnknownSiblings:
    """Siblings that are not yet created, so every value is Unknown."""

    def reference(self, name: str) -> Value:
        return Unknown(name, is_reference=True)

    def attribute(
        self, name: str, attribute: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        return Unknown(f"{name}.{attribute}"), path

    def attributes(self, name: str) -> Value:
        return Unknown(name)


class Expression:
    __slots__ = ()

    def evaluate(self, evaluation: "Evaluation") -> Value:
        """Do not modify the result: it may share parts with other results."""
        raise NotImplementedError


@dataclass(slots=True)
class UsedInputs:
    """The inputs that the evaluations in one frame have read so far."""

    parameters: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    is_complete: bool = True
    """False if a result depends on more, such as the time, or if there was a warning to repeat."""


@dataclass(slots=True, eq=False)
class Bindings:
    """The values of the names in one template, for one stack."""

    file: str
    limits: Limits
    parameters: Mapping[str, Value]
    mappings: Mapping[str, Value]
    conditions: Mapping[str, Expression]
    declared: Collection[str]
    """Every resource, whatever its condition."""
    facade: Mapping[str, Value] | Unknown | None
    zones: Value
    read_file: Callable[[str], str]
    warn: Callable[[Diagnostic], None]
    checking: bool
    used: UsedInputs
    schemas: dict[str, Schema] = field(default_factory=dict)
    """The schemas of the resources whose condition is not false."""
    decided: dict[str, bool | Unknown] = field(default_factory=dict)
    _absent: dict[str, TemplateIssue] = field(default_factory=dict)

    def parameter(self, name: str) -> Value:
        """Raises `KeyError`."""
        value = self.parameters[name]
        self.used.parameters.add(name)
        return value

    def missing_resource(self, name: str) -> TemplateIssue:
        """The issue to report for a reference to a resource that is absent."""
        if name in self.declared:
            return TemplateIssue(
                f"the resource {quote(name)} does not exist, as its condition is false",
                "refer to it only under the same condition",
            )
        if name not in self._absent:
            # A search for a similar name reads every name, so thousands would take quadratic time.
            choices = self.declared if len(self._absent) < _MOST_SEARCHES else ()
            self._absent[name] = no_such("resource", name, choices, "add it, or correct the name")
        return self._absent[name]


class Evaluation:
    """One pass over a resource, an output or a condition."""

    __slots__ = (
        "_deciding",
        "bindings",
        "defines_members",
        "errors",
        "halted",
        "resource",
        "siblings",
        "speculative",
    )

    def __init__(self, bindings: Bindings, siblings: Siblings, resource: str | None = None) -> None:
        self.bindings = bindings
        self.siblings = siblings
        self.resource = resource
        self.errors: list[tuple[TemplateIssue, Diagnostic]] = []
        self.speculative = False
        """The expression may be in a branch that is never taken, so only `certain` issues count."""
        self.defines_members = False
        """The values define a group's members, and are evaluated again for each member."""
        self.halted = False
        self._deciding: list[str] = []

    def fail(self, issue: TemplateIssue, where: Mark | Position, subject: str = "") -> Unknown:
        if issue.certain or not self.speculative:
            if isinstance(where, int):
                where = position(self.bindings.file, where)
            self.errors.append((issue, issue.at(where, subject, self.resource)))
            self.halted = self.halted or isinstance(issue, OverLimit)
        return FAILED

    def warn(
        self,
        message: str,
        where: Mark | Position,
        suggestion: str | None,
        dead_end: str | None = None,
    ) -> None:
        if not self.speculative:
            if isinstance(where, int):
                where = position(self.bindings.file, where)
            about = (message, where, suggestion, self.resource)
            self.bindings.warn(Diagnostic("warning", *about, dead_end=dead_end))

    def downgrade_errors(self, start: int = 0) -> None:
        """Turn the errors from index `start` into warnings, for cases that Heat tolerates."""
        if not self.halted:
            for _, error in self.errors[start:]:
                self.bindings.warn(replace(error, severity="warning"))
            del self.errors[start:]

    @contextmanager
    def speculatively(self) -> Iterator[None]:
        before, self.speculative = self.speculative, True
        try:
            yield
        finally:
            self.speculative = before

    def truth(self, condition: Value) -> bool | Unknown:
        """The truth value of a condition's name, or of a condition function's result."""
        bare = reveal(condition)
        if isinstance(bare, bool | Unknown):
            return bare
        if bare is None:
            return True  # As if there were no condition.
        if not isinstance(bare, str):
            raise TemplateIssue(
                f"a condition must be true, false or a condition's name, not {kind_of(bare)}",
                "compare the value with `equals`",
            )
        if bare in self.bindings.decided:
            return self.bindings.decided[bare]
        if bare not in self.bindings.conditions:
            raise no_such("condition", condition, self.bindings.conditions)
        return self._decide(bare)

    def _decide(self, name: str) -> bool | Unknown:
        if name in self._deciding:
            cycle = " -> ".join([*self._deciding[self._deciding.index(name) :], name])
            raise TemplateIssue(
                f"conditions depend on each other: {cycle}", "break the circle", certain=True
            )
        if len(self._deciding) > self.bindings.limits.depth:
            raise self.bindings.limits.exceeded("depth", "conditions are nested more than {} deep")
        self._deciding.append(name)
        speculative, self.speculative = self.speculative, False
        try:
            result = reveal(self.bindings.conditions[name].evaluate(self))
        finally:
            self.speculative = speculative
            self._deciding.pop()
        if not isinstance(result, bool | Unknown):
            raise TemplateIssue(
                f"the condition {quote(name)} is {kind_of(result)}, not true or false",
                "compare the value with `equals`, or use a boolean parameter",
            )
        truth: bool | Unknown = result
        if truth is not FAILED:
            self.bindings.decided[name] = truth
        return truth
