"""The `Context` that the engine passes to a type's methods."""

from collections.abc import Awaitable, Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Protocol

from stoker.model.cloud import Cloud
from stoker.model.documents import DocumentStore
from stoker.model.facts import Peers
from stoker.model.instance import Instance, Intent
from stoker.model.values import Properties, Value

LAST_READ = "object"
"""The key in `Context.memo` of the object as it was last read. A retry clears this entry."""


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
    """A type's access to one instance, its stack and the cloud, during one action."""

    properties: Properties
    before: Properties
    """In `update`, the last properties that were fully applied. Otherwise `properties`."""
    metadata: dict[str, Value]
    """The resource's `metadata` section."""
    repairs: Set[str]
    """In `update`, the properties that are changed because the cloud differs from the stack."""
    resolving_conflict: bool
    """In `delete`, whether another resource is waiting to take over this resource's claims."""
    deleted_first: Set[str]
    """In `preflight`, the physical IDs of the resources that the plan deletes early."""
    planned_peers: Peers
    """In `preflight`, the resources as the template has them. Otherwise `peers`."""

    @property
    def possible_properties(self) -> Sequence[Properties]:
        """Every set of properties that the object may have, including from unfinished work."""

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
        """A cache for this instance, kept until the run ends. See `LAST_READ`."""

    @property
    def plan_notes(self) -> dict[str, Value]:
        """Choices that the plan made for this resource. Every run plans, so they are not stored."""

    @property
    def parts(self) -> Mapping[str, Intent]:
        """The intents of `make`, by part. In `delete`, each has an ID if its object exists."""

    @property
    def documents(self) -> DocumentStore: ...

    @property
    def guest_urls(self) -> GuestUrls: ...

    @property
    def reverting(self) -> bool:
        """The last good template is being applied again, so keep changes that cannot be undone."""

    @property
    def restores_defaults(self) -> bool:
        """A property that is taken out returns to its default. If False, do what Heat does."""

    async def make(
        self,
        send: Callable[[Intent], Awaitable[str]],
        *,
        part: str = "",
        hint: dict[str, Value] | None = None,
        natural: bool = False,
    ) -> str:
        """Create one object exactly once, and return its ID.

        `send` sends the create request and nothing else. It is not called again if the object was
        created before, or if `find` shows the object after an `Unsure` reply. The main part's ID
        becomes the physical ID.
        """

    def forget(self, part: str) -> None:
        """Record that a part has been deleted, so that `make` would create it again."""

    def identify(self, physical_id: str) -> None:
        """Set the physical ID of a resource that needs no `make`."""

    async def save(self) -> None:
        """Return once `data` is on disk."""

    async def lookup(self, kind: str, name: str) -> str:
        """Resolve a name or ID to an ID, for cases that the schema's `lookup` cannot express."""

    async def once(self, key: str, read: Callable[[], Awaitable[Value]]) -> Value:
        """The result of `read`, which runs once for all of the stack's resources in this region."""

    def peer(self, physical_id: str) -> Instance | None:
        """The instance with this ID under the same root stack. Do not change it."""

    def is_in_another_stack(self, physical_id: str) -> bool:
        """Whether the object is a resource of another root stack in the state."""

    @property
    def peers(self) -> Peers:
        """The root stack's instances as they are stored now."""

    def waiting(self, what: str) -> None:
        """Tell the user what the resource is waiting for."""
