"""The public types of a stack's history. All their values are safe to show."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from stoker.model.values import Value

Difference: TypeAlias = Literal["added", "removed", "changed"]


@dataclass(frozen=True, slots=True)
class RevisionInfo:
    """One change to a stack."""

    revision: int
    operation: str
    """Such as `create`, `update`, `rollback`, `scale`, `delete` or `state move`."""
    note: str
    result: str
    """`COMPLETE`, `FAILED` or `IN_PROGRESS`."""
    reason: str
    time: str
    end_time: str | None
    user: str | None
    """The Keystone user. None for an edit to the state that was made without signing in."""
    user_id: str | None
    local_user: str
    """The account and machine on which Stoker ran."""
    commit: str | None
    """The git commit that the revision's files came from."""
    dirty: bool
    """The working tree had changes that were not in `commit`."""
    changes: dict[str, int]
    """The number of resources that the plan would create, update, replace, delete and move."""


@dataclass(frozen=True, slots=True)
class ParameterDiff:
    """A parameter whose value differs. A secret is `******` on both sides."""

    name: str
    change: Difference
    before: Value
    after: Value


@dataclass(frozen=True, slots=True)
class FileDiff:
    """A template, environment or other file that differs."""

    name: str
    change: Difference
    lines: list[str]
    """The hunks of a unified diff. A line whose secret changed is both removed and added."""


@dataclass(frozen=True, slots=True)
class RevisionDiff:
    """How the inputs of two revisions differ."""

    before: RevisionInfo
    after: RevisionInfo
    parameters: list[ParameterDiff]
    settings: list[ParameterDiff]
    """Changes to the list of `environments`, and to the stack's `tags`."""
    files: list[FileDiff]

    @property
    def has_changes(self) -> bool:
        """Whether anything differs."""
        return bool(self.parameters or self.settings or self.files)
