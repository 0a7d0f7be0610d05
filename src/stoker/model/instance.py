"""What is remembered about each thing that Stoker has made, or has begun to make."""

from dataclasses import dataclass, field
from enum import StrEnum

from stoker.model.stored_names import stored_as
from stoker.model.values import Properties, Value


class Action(StrEnum):
    INIT = "INIT"
    CREATE = "CREATE"
    UPDATE = "UPDATE"
    DELETE = "DELETE"
    ROLLBACK = "ROLLBACK"
    SUSPEND = "SUSPEND"
    RESUME = "RESUME"
    CHECK = "CHECK"
    ADOPT = "ADOPT"
    SNAPSHOT = "SNAPSHOT"
    RESTORE = "RESTORE"
    SIGNAL = "SIGNAL"


class Status(StrEnum):
    IN_PROGRESS = "IN_PROGRESS"
    COMPLETE = "COMPLETE"
    FAILED = "FAILED"


class Phase(StrEnum):
    CURRENT = "current"
    """The one that its path stands for."""
    RETIRED = "retired"
    """Replaced, and waiting to be deleted. A rollback may take it back."""
    TOMBSTONE = "ghost"
    """Deleted, but remembered because a request for it may still land."""


@dataclass(slots=True)
class Intent:
    """The record, committed before the request leaves, that one object is about to be made."""

    part: str
    """Which of the resource's objects it is: "" for the main one."""
    mark: str
    """Unique to this object. It goes in the create request, so the object can be found again."""
    hint: dict[str, Value] = field(default_factory=dict)
    """Whatever else the type needs to find or discard the object."""
    natural: bool = False
    """It is found by a natural key, not by the mark, and was seen to be absent beforehand."""
    id: str | None = None
    unanswered: int = 0
    """How many requests were sent whose outcome is still not known."""
    sent_at: float = 0.0
    discarded: list[str] = field(default_factory=list)
    """The IDs of its objects that have been deleted, each of which answers for one request."""


@dataclass(slots=True, eq=False)
class Instance:
    """One life of one resource. It holds all that deleting needs, with no template."""

    uid: str
    path: str
    """Such as `web/2/port`."""
    type: str
    """As the template wrote it."""
    kind: str
    """The type that carries it out, after aliases and the resource registry."""
    properties: Properties = field(default_factory=dict)
    """With names turned into IDs, and with secret marks."""
    metadata: Value = field(default_factory=dict)
    """A map, which may be secret as a whole."""
    physical_id: str | None = None
    data: dict[str, Value] = field(default_factory=dict)
    """Private to the type."""
    intents: dict[str, Intent] = field(default_factory=dict)
    edges: dict[str, str] = field(default_factory=dict)
    """The uid of each instance that the template makes it wait for, and the reason."""
    resolved_names: dict[str, str] = field(default_factory=dict, metadata=stored_as("pins"))
    """The ID that each `kind:name` in its properties stood for."""
    attributes: dict[str, Value] = field(default_factory=dict)
    """Values as their readers first saw them, so that an unchanged template changes nothing."""
    outputs: dict[str, dict[str, Value]] | None = None
    """Only a scope has them. Each is `{"value": ...}` or `{"error": ...}`, and a description."""
    region: str | None = None
    """Set when it is not the root stack's."""
    deletion_policy: str = "Delete"
    external: bool = False
    """It belongs to someone else, so it is read and never written."""
    secret_external_id: bool = False
    """The template gave its ID as a secret value."""
    is_no_op: bool = field(default=False, metadata=stored_as("inert"))
    """It was a no-op in the Heat stack that it came from, and stays one until it is replaced."""
    phase: Phase = field(default=Phase.CURRENT, metadata=stored_as("standing"))
    action: Action = Action.INIT
    status: Status = Status.COMPLETE
    reason: str = ""
    was_created: bool = field(default=False, metadata=stored_as("born"))
    """Its creation was completed."""
    pending_properties: list[str] = field(default_factory=list, metadata=stored_as("unsettled"))
    """Properties that an unfinished update may have left at either value."""
    attempted: list[Properties] = field(default_factory=list)
    """The other sets of properties that unfinished work may have left it with."""
    tainted: bool = field(default=False, metadata=stored_as("condemned"))
    """It is to be replaced, whatever its properties."""
    unconfirmed_at: float | None = field(default=None, metadata=stored_as("doubted_at"))
    """When a write to it, other than a create, last went unanswered."""
    unconfirmed_for: list[str] = field(default_factory=list, metadata=stored_as("doubted_for"))
    """The other objects that it had in hand then, such as a router's floating IPs."""
    mark: str = ""
    label: str = ""
    """The name for an object that the user did not name, or a nested stack's name."""
    resource_types: dict[str, str] = field(default_factory=dict, metadata=stored_as("holds"))
    """For a scope, the name and type of each resource in it, whether or not it has been made."""
    definition: str = ""
    """For a group's member, the fingerprint that it was last completed from."""
    hooks: list[str] = field(default_factory=list)
    paused_at: str | None = None
    """The hook that it is waiting at."""
    position: str = ""
    """`file:line:column` of its definition."""
    created_at: float = 0.0
    updated_at: float | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def scope(self) -> str:
        """The path of the nested stack that it is in, or "" in the root stack."""
        return self.path.rpartition("/")[0]

    @property
    def is_scope(self) -> bool:
        return self.outputs is not None

    @property
    def state(self) -> str:
        return f"{self.action}_{self.status}"
