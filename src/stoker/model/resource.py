"""The resource type protocol: what a type does, and what the engine gives it to do that with.

A type describes one kind of thing and keeps no state: one object serves every resource of the
type. It neither stores nor schedules. The process can die between any two lines of it, and the
engine will then call the same method again, so `create`, `update` and `delete` must be repeatable.

Properties arrive checked, with defaults filled in, old spellings renamed, names turned into IDs
and secret marks removed. Every key of the schema is present, as None if it has no value. The
methods that take `properties` are pure, and are also called while planning, when any value at any
depth may be `Unknown`.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import ClassVar, Protocol

from stoker.model.cloud import Cloud
from stoker.model.diagnostics import PropertyIssue
from stoker.model.documents import DocumentStore
from stoker.model.errors import Blocker, Refused
from stoker.model.facts import Claim, Fact, Need, Peer, Peers
from stoker.model.instance import Instance, Intent
from stoker.model.schema import Schema
from stoker.model.values import Properties, Value

LAST_READ = "object"
"""The key in `Context.memo` of the object as it was last read. A retry clears this entry."""


class Health(Enum):
    HEALTHY = "sound"
    """It exists, and is usable or on its way there."""
    BROKEN = "broken"
    MISSING = "missing"


class Harm(StrEnum):
    """What a user should know before agreeing to a change."""

    DOWNTIME = "downtime"
    NEW_ADDRESS = "new_address"
    DATA_LOSS = "data_loss"


class DataKind(Enum):
    """The kinds of data that a deletion can destroy."""

    ROOT_DISK = "root disk"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Deletion:
    """An object that a plan would delete, as it is stored."""

    properties: Properties
    data: Mapping[str, Value]
    """The type's private data."""
    peers: Peers
    finished: bool
    """Its creation was completed, so it may have been used."""
    backed_up: bool
    """`back_up` is called first."""


@dataclass(frozen=True, slots=True)
class Impact:
    """What it takes to get from one set of properties to another."""

    replace: Set[str] = frozenset()
    """The properties that force a replacement."""
    rebuild: Set[str] = frozenset()
    """The properties that are changed in place, but by wiping the object."""
    harms: Set[Harm] = frozenset()
    """Of the change in place. A replacement's are the type's `harms`."""
    attributes: Set[str] = frozenset()
    """The attributes that the change in place may alter, besides those named like a property."""
    forced: Set[str] = frozenset()
    """Properties that count as changed although they are equal."""
    scales_in: bool = False
    """The only data lost is on the root disks of servers that a lower size removes."""


@dataclass(frozen=True, slots=True)
class Difference:
    """One way in which an object is not what its properties say."""

    property: str
    expected: Value
    actual: Value
    obstacle: PropertyIssue | None = None
    """Why `update` cannot put it right, if it cannot."""


@dataclass(frozen=True, slots=True)
class StackIdentity:
    """The stack, nested or not, that a resource is in."""

    name: str
    id: str
    root_name: str
    root_id: str
    project_id: str

    @property
    def arn(self) -> str:
        return f"arn:openstack:heat::{self.project_id}:stacks/{self.name}/{self.id}"


@dataclass(frozen=True, slots=True)
class GuestUrls:
    """Where guests can reach Stoker, as scheme, host and port. None if nothing listens for them."""

    native: str | None = None
    cfn: str | None = None
    temporary: bool = False
    """The listener stops when the command ends."""


class Context(Protocol):
    """One instance, during one piece of work."""

    properties: Properties
    before: Properties
    """In `update`, the last properties that were fully applied. Otherwise `properties`."""
    metadata: dict[str, Value]
    """The resource's `metadata` section."""
    repairs: Set[str]
    """In `update`, the properties that are changed because the cloud differs from the stack."""
    resolving_conflict: bool
    """In `delete`, whether another resource is waiting to take over what this one holds."""

    @property
    def possible_properties(self) -> Sequence[Properties]:
        """Every set of properties that the cloud may hold, including those of unfinished work."""

    @property
    def cloud(self) -> Cloud: ...

    @property
    def stack(self) -> StackIdentity: ...

    @property
    def path(self) -> str: ...

    @property
    def name(self) -> str:
        """The resource's name in its template."""

    @property
    def generated_name(self) -> str:
        """`STACK-RESOURCE-MARK`, for an object that the user did not name."""

    @property
    def mark(self) -> str:
        """12 lower-case letters and digits, unique to this instance."""

    @property
    def physical_id(self) -> str | None: ...

    @property
    def data(self) -> dict[str, Value]:
        """Private data: JSON, stored encrypted when the method returns, or sooner by `save`."""

    @property
    def memo(self) -> dict[str, Value]:
        """Kept for this instance until the run ends, such as the object as it was last seen."""

    @property
    def parts(self) -> Mapping[str, Intent]:
        """The objects that `make` has made or begun. In `delete`, each has its ID if it exists."""

    @property
    def documents(self) -> DocumentStore: ...

    @property
    def guest_urls(self) -> GuestUrls: ...

    @property
    def reverting(self) -> bool:
        """The last good template is being applied again, so what cannot be undone should stay."""

    async def make(
        self,
        send: Callable[[Intent], Awaitable[str]],
        *,
        part: str = "",
        hint: dict[str, Value] | None = None,
        natural: bool = False,
    ) -> str:
        """Make one object exactly once, and return its ID.

        `send` sends the create request and nothing else. If the object was made before, or `find`
        shows it after an unsure reply, `send` is not called again. The main part's ID becomes the
        physical ID.
        """

    def forget(self, part: str) -> None:
        """Record that a part has been deleted, so that `make` would make it anew."""

    def identify(self, physical_id: str) -> None:
        """Set the physical ID of a resource that needs no `make`."""

    async def save(self) -> None:
        """Return once `data` is on disk."""

    async def lookup(self, kind: str, name: str) -> str:
        """The ID for a name or ID, where the schema's `lookup` cannot say it."""

    def peer(self, physical_id: str) -> Instance | None:
        """Another instance under the same root stack, to read."""

    def is_in_another_stack(self, physical_id: str) -> bool:
        """Whether the object is a resource of another root stack in the state."""

    @property
    def peers(self) -> Peers:
        """The root stack's instances as they are stored now."""

    def waiting(self, what: str) -> None:
        """Tell the user what is awaited."""


@dataclass(frozen=True, slots=True)
class Readers:
    """While planning: a handle, and where its attributes go. "" stands for its reference."""

    type: "ResourceType"
    ctx: Context
    reached: Callable[[Iterable[str]], list[Peer]]
    """The resources that any of these attributes may reach, through configs and scopes too."""
    in_outputs: Set[str]
    """The attributes that the root stack's outputs read."""


class ResourceType:
    """The defaults describe a resource that exists only in Stoker's state."""

    service: ClassVar[str | None] = None
    """The service type that the catalog must have."""
    harms: ClassVar[Set[Harm]] = frozenset()
    """Of replacing it. Deleting it has only the data loss, which `data_lost` can refine."""
    named_as: ClassVar[tuple[str, str] | None] = None
    """The lookup kind and the property by which others may name it: `("network", "name")`."""
    updates_metadata: ClassVar[bool] = False
    """A change to the `metadata` section calls `update`, with "@metadata" among the changes."""
    awaits_readers_of: ClassVar[str | None] = None
    """A property naming a handle: it cannot finish before all that read the handle have run."""
    makes_unrecorded_ports: ClassVar[bool] = False
    """Its service puts ports on its networks that look like foreign ports."""

    def __init__(self, name: str, schema: Schema) -> None:
        self.name = name
        self.schema = schema

    # Pure, and safe with Unknowns.

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        """Mistakes that the schema cannot express. Here names are not yet IDs."""
        return ()

    def check_readers(self, properties: Properties, readers: Readers) -> Iterable[PropertyIssue]:
        """While planning a change, for a type that has `awaits_readers_of`."""
        return ()

    def normalise(self, properties: Properties) -> Properties:
        """Rewrite spellings that `renamed_to` cannot express. Secret marks are still present."""
        return properties

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return ()

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return ()

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return ()

    def assigned_claims(self, data: Mapping[str, Value]) -> Iterable[Claim]:
        """What its private data says that it has unasked, such as an address that it was given.

        Its replacement may ask for that, and then `give_up` is called with the claim.
        """
        return ()

    def link_ends(self, properties: Properties) -> Value:
        """What a link joins, if it borrows its physical ID from one end. Otherwise None."""
        return None

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        """The ID of one thing that takes a single change at a time, such as a load balancer."""
        return None

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        """Called even if nothing changed, for the types that templates count on being replaced."""
        schemas = self.schema.properties
        return Impact(replace={n for n in changed if n in schemas and not schemas[n].update})

    def data_lost(self, deletion: Deletion) -> Set[DataKind]:
        """What deleting the object destroys, with no copy left."""
        at_risk = Harm.DATA_LOSS in self.harms and deletion.finished and not deletion.backed_up
        return {DataKind.OTHER} if at_risk else set()

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        """Properties that an update in place can reach, and that no longer make the claim.

        None means that the resource has to be deleted before another can have it.
        """
        return None

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        """Properties under which `other`, which this one refers to or needs, can be deleted.

        The same properties mean that it is not in the way. None means that it must be deleted
        first, and made again afterwards.
        """
        return None if self.service else properties

    def takes_along(self, properties: Properties) -> Iterable[Value]:
        """The references of the objects that the cloud deletes with it.

        They hand nothing over, and are replaced if the template still wants them when it goes.
        """
        return ()

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        """The IDs of the subnets that it gives a route. It stays while one cannot be deleted."""
        return ()

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        """The attributes that follow from the properties alone, so that a plan can show them."""
        return {}

    def reference(self, instance: Instance) -> Value:
        """What `get_resource` and `Ref` give."""
        return instance.physical_id or instance.name

    def predict_reference(self, properties: Properties) -> Value:
        """The reference, if it follows from the properties alone, as a key pair's does."""
        return None

    # Reading. These never write to the cloud.

    async def attribute(self, ctx: Context, name: str) -> Value:
        return self.predict(ctx.properties).get(name)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        """While planning a change: what this cloud will refuse. Properties may hold Unknowns."""
        return ()

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        """The quota that it takes, by service and that service's name: `("compute", "cores")`."""
        return {}

    async def health(self, ctx: Context) -> Health:
        """Asked only when it has a physical ID."""
        return Health.HEALTHY

    async def drift(self, ctx: Context) -> Iterable[Difference]:
        """Asked only when it is not missing."""
        return ()

    async def collateral(self, ctx: Context) -> Mapping[str, PropertyIssue]:
        """By ID, the wanted objects that this cloud would unavoidably delete with this one."""
        return {}

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        """The ID of every object that this intent's requests have made, by a fresh look."""
        return []

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        """Everything that would keep it from being deleted. The engine sets ours aside."""
        return ()

    async def implicit_parts(self, ctx: Context, kind: str) -> Iterable[str]:
        """The IDs of the objects of a lookup kind that the cloud made with it, and takes away."""
        return ()

    # Writing. Each returns only when the cloud says that the work is done.

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        """Make the `changed` properties true, whatever the cloud holds now."""

    async def delete(self, ctx: Context) -> None:
        """Delete all of its parts. Creation may have stopped anywhere, and any may be gone."""

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        """Delete a surplus object that `find` gave."""

    async def back_up(self, ctx: Context) -> None:
        """For the deletion policy Snapshot: keep a copy. `delete` follows only on success."""
        raise Refused(f"{self.name} does not support the deletion policy Snapshot")

    async def snapshot(self, ctx: Context, name: str) -> Properties | None:
        """Copy its data under this unique name, and return the properties that bring it back."""
        return None

    async def delete_snapshot(self, ctx: Context, name: str) -> None:
        """Delete whatever `snapshot` made under this name. The resource itself may be gone."""

    async def suspend(self, ctx: Context) -> None: ...

    async def resume(self, ctx: Context) -> None: ...


class TypeCatalogue(Protocol):
    """The resource types, and what they know about the cloud as a whole."""

    def names(self) -> list[str]: ...

    def get(self, name: str) -> ResourceType | None:
        """By name or built-in alias, such as `OS::Quantum::Net`."""

    def is_built(self, name: str) -> bool:
        """False for a type whose schema alone is known."""

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        """The ID for a name or ID. Raises `NotFound` or `Ambiguous`."""

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int]:
        """How much of each limited quota is free. Empty if the cloud does not say."""
