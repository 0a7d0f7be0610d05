"""The stored record of each resource that Stoker has created, or has begun to create."""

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
    """The instance that its path currently refers to."""
    RETIRED = "retired"
    """Replaced, and waiting to be deleted. A rollback may make it current again."""
    TOMBSTONE = "ghost"
    """Deleted, but kept on record because a request for it may still take effect."""


@dataclass(slots=True)
class Intent:
    """Records that one object is about to be created.

    It is committed before the request is sent.
    """

    part: str
    """Which of the resource's objects this is: "" for the main object."""
    mark: str
    """Unique to this object. It goes in the create request, so the object can be found again."""
    hint: dict[str, Value] = field(default_factory=dict)
    """Any other data that the type needs to find or discard the object."""
    natural: bool = False
    """The object is found by a natural key, not by the mark, and was checked to be absent first."""
    id: str | None = None
    unanswered: int = 0
    """How many requests were sent whose outcome is still not known."""
    sent_at: float = 0.0
    discarded: list[str] = field(default_factory=list)
    """The IDs of this intent's objects that were deleted. Each accounts for one request."""


@dataclass(frozen=True, slots=True)
class ScopeDigest:
    """Records that evaluating a scope with the same inputs would change nothing."""

    parameters: list[str]
    """The names of the parameters that its template read."""
    files: list[str]
    """The keys of the files that it and the scopes inside it read."""
    inputs: str
    contents: str
    """The digest of the instances inside it, at any depth."""
    inner_size: int = 0
    """The resources that the scopes inside it declare, which count towards the stack's limit."""


@dataclass(slots=True, eq=False)
class Instance:
    """One resource, from its creation to its deletion. A replacement is a new instance.

    It holds all the data that deletion needs, so no template is required.
    """

    uid: str
    path: str
    """Such as `web/2/port`."""
    type: str
    """As the template wrote it."""
    kind: str
    """The type that implements the resource, after aliases and the resource registry."""
    properties: Properties = field(default_factory=dict)
    """With names turned into IDs, and with secret marks."""
    metadata: Value = field(default_factory=dict)
    """A map, which may be secret as a whole."""
    physical_id: str | None = None
    data: dict[str, Value] = field(default_factory=dict)
    """Private to the type."""
    intents: dict[str, Intent] = field(default_factory=dict)
    edges: dict[str, str] = field(default_factory=dict)
    """The uid of each instance that the template makes this instance depend on, and the reason."""
    resolved_names: dict[str, str] = field(default_factory=dict, metadata=stored_as("pins"))
    """The ID that each `kind:name` in the properties was resolved to."""
    attributes: dict[str, Value] = field(default_factory=dict)
    """Cached attribute values, so that an unchanged template changes nothing."""
    outputs: dict[str, dict[str, Value]] | None = None
    """None except for a scope. Each is `{"value": ...}` or `{"error": ...}`, with a description."""
    region: str | None = None
    """None if the instance is in the root stack's region."""
    deletion_policy: str = "Delete"
    update_policy: Properties | None = None
    """For a group, so that a plan can show a change. None if the policy was never recorded."""
    external: bool = False
    """The object is never written: the template gives an `external_id`, or it is a no-op."""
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
    """The properties that an unfinished update may have left at the old or the new value."""
    attempted: list[Properties] = field(default_factory=list)
    """Other sets of properties that unfinished work may have applied to the object."""
    unmatched: list[str] = field(default_factory=list)
    """The properties in which an adopted object differs from the template, beyond any update."""
    restated: list[str] = field(default_factory=list)
    """The properties that the template left out, and later set to the cloud's own choice."""
    not_in_template: list[str] = field(default_factory=list)
    """Phrases for the settings of an imported object that could not be read or expressed."""
    tainted: bool = field(default=False, metadata=stored_as("condemned"))
    """The instance is to be replaced, even if its properties are unchanged."""
    unconfirmed_at: float | None = field(default=None, metadata=stored_as("doubted_at"))
    """The time of the last write, other than a create, that got no definite reply."""
    unconfirmed_for: list[str] = field(default_factory=list, metadata=stored_as("doubted_for"))
    """The IDs of other objects that this write may affect, such as a router's floating IPs."""
    mark: str = ""
    label: str = ""
    """The name for an object that the user did not name, or a nested stack's name."""
    resource_types: dict[str, str] = field(default_factory=dict, metadata=stored_as("holds"))
    """For a scope, the type of each resource in it by name, including those not yet created."""
    definition: str = ""
    """For a group member, the `Member.fingerprint` that was last applied in full."""
    digest: ScopeDigest | None = None
    """For a scope that plans and runs may skip."""
    hooks: list[str] = field(default_factory=list)
    paused_at: str | None = None
    """The hook at which the instance is paused."""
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
    def has_external_id(self) -> bool:
        """Whether the template gave an `external_id`. A no-op from Heat is external without one."""
        return self.external and not self.is_no_op

    @property
    def state(self) -> str:
        return f"{self.action}_{self.status}"
