"""The stored record of one change to a stack."""

from dataclasses import dataclass, field

from stoker.model.instance import Status
from stoker.model.stack import Commit


@dataclass(frozen=True, slots=True)
class Author:
    """A Keystone user."""

    id: str
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """The large parts are `RevisionFile`s, given by digest, so a listing need not read them."""

    number: int = 0
    operation: str
    """Such as `create`, `scale` or `state move`."""
    note: str = ""
    status: Status = Status.COMPLETE
    reason: str = ""
    started_at: float
    ended_at: float | None = None
    author: Author | None = None
    """None for an edit that was made without signing in."""
    local_user: str = ""
    """The account and machine on which Stoker ran."""
    commit: Commit | None = None
    tags: list[str] = field(default_factory=list)
    applied: bool = False
    """Afterwards, the stack's inputs had been applied in full."""
    changes: dict[str, int] = field(default_factory=dict)
    """The number of resources for each of the plan's verbs."""
    inputs_digest: str | None = None
    plan_digest: str | None = None
    secrets_digest: str | None = None


@dataclass(frozen=True, slots=True)
class RevisionFile:
    """A text that any number of one stack's revisions refer to."""

    digest: str
    text: str = field(repr=False)
