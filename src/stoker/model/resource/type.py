"""The methods of a resource type.

A type describes one kind of resource and keeps no state: one object serves every resource of the
type. It does no storing or scheduling. The process can die between any two lines, and the engine
then calls the same method again, so `create`, `update` and `delete` must be repeatable.

Properties arrive checked, with defaults filled in, old spellings renamed, names turned into IDs and
secret marks removed. Every key of the schema is present, as None if it has no value. The methods
that take `properties` are pure. They are also called while planning, when any value at any depth
may be `Unknown`.
"""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from typing import ClassVar

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, Refused
from stoker.model.facts import Claim, Fact, Need, Peer, Peers
from stoker.model.instance import Instance, Intent
from stoker.model.resource.context import Context
from stoker.model.resource.effects import (
    DataKind,
    Deletion,
    Difference,
    Harm,
    Health,
    Impact,
    cannot_update,
)
from stoker.model.schema import Schema
from stoker.model.values import Properties, Value


@dataclass(frozen=True, slots=True)
class Readers:
    """While planning: a wait handle, and the readers of its attributes. "" is its reference."""

    type: "ResourceType"
    ctx: Context
    reached: Callable[[Iterable[str]], list[Peer]]
    """The resources that any of these attributes may reach, through configs and scopes too."""
    in_outputs: Set[str]
    """The attributes that the root stack's outputs read."""


class ResourceType:
    """The base class of all types.

    The defaults describe a resource that exists only in the state.
    """

    service: ClassVar[str | None] = None
    """The service type that the catalog must have."""
    is_self_contained: ClassVar[bool] = False
    """It has no cloud object, fact or claim, and affects only the resources that read it."""
    harms: ClassVar[Set[Harm]] = frozenset()
    """The harms of a replacement. A deletion has only data loss, which `data_lost` can refine."""
    address_property: ClassVar[str | None] = None
    """The property that fixes the object's IP address, so that a replacement keeps the address."""
    named_as: ClassVar[tuple[str, str] | None] = None
    """The lookup kind, and the property that holds the object's name: `("network", "name")`."""
    updates_metadata: ClassVar[bool] = False
    """A change to the `metadata` section calls `update`, with "@metadata" among the changes."""
    awaits_readers_of: ClassVar[str | None] = None
    """The property that names a wait handle. The resource finishes after the handle's readers."""
    awaits_guest_in: ClassVar[str | None] = None
    """The property that names the server for whose signal the resource waits."""
    makes_unrecorded_ports: ClassVar[bool] = False
    """The service creates ports that Stoker does not record, so they look like foreign ports."""
    keeps_added_entries: ClassVar[Set[str]] = frozenset()
    """The lists and maps in which an update leaves others' entries. Only a repair removes them."""
    labels: ClassVar[Set[str]] = frozenset()
    """Maps such as metadata, in which entries that others added are not drift."""

    def __init__(self, name: str, schema: Schema) -> None:
        self.name = name
        self.schema = schema

    # Pure, and safe with Unknowns.

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        """Errors that the schema cannot express. Here names are not yet resolved to IDs."""
        return ()

    def check_readers(self, properties: Properties, readers: Readers) -> Iterable[PropertyIssue]:
        """While planning a change, check the handle's readers. Needs `awaits_readers_of`."""
        return ()

    def normalise(self, properties: Properties) -> Properties:
        """Rewrite spellings that `renamed_to` cannot express. Secret marks are still present."""
        return properties

    def overridden(self, properties: Properties) -> Properties:
        """The values that other properties take from free-form fields, such as `value_specs`.

        Rules read these values. Secret marks are still present, and any value may be Unknown.
        """
        return {}

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        """The facts that must be true before the resource is created, and until it is deleted."""
        return ()

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        """The facts that are true once the resource exists."""
        return ()

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        """The things that only one resource can have at a time, such as a fixed IP address."""
        return ()

    def claims_to_free(
        self, properties: Properties, changed: Set[str], peers: Peers
    ) -> Iterable[Claim]:
        """Claims that block this change, although the resource does not hold them afterwards.

        For a new resource, every property counts as changed.
        """
        return ()

    def assigned_claims(self, data: Mapping[str, Value]) -> Iterable[Claim]:
        """Claims that the cloud assigned, such as an address, read from the private data.

        If a replacement asks for such a claim, `give_up` is called with the claim.
        """
        return ()

    def link_ends(self, properties: Properties) -> Value:
        """The objects that a link joins, if its physical ID is that of one end. Otherwise None."""
        return None

    def lock(self, properties: Properties, peers: Peers) -> str | None:
        """The ID of an object that accepts only one change at a time, such as a load balancer."""
        return None

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        """Classify a change. Called even if nothing changed, as some types are always replaced."""
        schemas = self.schema.properties
        return Impact(replace={n for n in changed if n in schemas and not schemas[n].update})

    def keeps_addresses(
        self, before: Properties, after: Properties, data: Mapping[str, Value], peers: Peers
    ) -> bool:
        """Whether every IP address survives a change that has the harm `NEW_ADDRESS`."""
        name = self.address_property
        return bool(name and after[name] and after[name] in (before[name], data.get("address")))

    def data_lost(self, deletion: Deletion) -> Set[DataKind]:
        """The kinds of data that deleting the object destroys, with no copy left."""
        at_risk = Harm.DATA_LOSS in self.harms and deletion.finished and not deletion.backed_up
        return {DataKind.OTHER} if at_risk else set()

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        """Properties that no longer make the claim, and that an update in place can apply.

        None means that the resource must be deleted before another resource can have the claim.
        """
        return None

    def can_give_up(self, data: Mapping[str, Value], claim: Claim) -> bool:
        """False if the private data shows that an update would destroy the claimed object."""
        return True

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        """Properties that detach this resource from its dependency `other`, which is to be deleted.

        The same properties mean that no change is needed. None means that this resource must be
        deleted first, and created again afterwards.
        """
        return None if self.service else properties

    def takes_along(self, properties: Properties) -> Iterable[Value]:
        """The references of other objects that the cloud deletes together with this object.

        Those objects take no part in hand-overs. They are replaced if the template still has them.
        """
        return ()

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        """The IDs of the subnets that this resource connects to a router.

        The resource is kept while any of those subnets cannot be deleted.
        """
        return ()

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        """The attributes that follow from the properties alone, so that a plan can show them."""
        return {}

    def reference(self, instance: Instance) -> Value:
        """The value of `get_resource` and `Ref`."""
        return instance.physical_id or instance.name

    def predict_reference(self, properties: Properties) -> Value:
        """The reference, if it follows from the properties alone, as a key pair's does."""
        return None

    # Reading. These never write to the cloud.

    async def attribute(self, ctx: Context, name: str) -> Value:
        return self.predict(ctx.properties).get(name)

    def peer_issues(self, properties: Properties, peers: Peers) -> Iterable[PropertyIssue]:
        """While planning: ways in which the resource contradicts another resource of the stack."""
        return ()

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        """While planning: reasons why this cloud would refuse. Properties may hold Unknowns."""
        return ()

    async def signal_url(self, ctx: Context) -> str | None:
        """While planning: a URL on the host and port to which guests will send their signals."""
        return None

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        """While planning an update: cloud objects that `claims` can then get from its peers.

        For example, the network of a subnet that is not in the stack. Properties may hold Unknowns.
        """
        return {}

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        """The quota that the resource uses, by service and quota name: `("compute", "cores")`."""
        return {}

    async def health(self, ctx: Context) -> Health:
        """Read the object's health. Called only when the instance has a physical ID."""
        return Health.HEALTHY

    async def is_restorable(self, ctx: Context) -> bool:
        """Whether a missing object can still be brought back, until `delete` is called."""
        return False

    async def observe(self, ctx: Context) -> Properties:
        """The live object as a template would give it, with IDs in place of names.

        This includes the properties that cannot be updated, and omits those that the cloud does
        not report. Called only when the object is not missing, and possibly with no properties.
        """
        return {}

    def wanted(self, ctx: Context) -> Properties:
        """What `observe` gives if nothing has drifted. An omitted property may have any value."""
        return {name: value for name, value in ctx.properties.items() if value is not None}

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        """Whether an observed value means the same as the wanted value."""
        return bool(wanted == actual)

    def obstacle(self, ctx: Context, name: str, actual: Value) -> PropertyIssue | None:
        """Why no update can change an observed value to the wanted value, if none can."""
        return None if self.schema.properties[name].update else cannot_update(name, ctx.path)

    async def missing_parts(self, ctx: Context) -> Iterable[Difference]:
        """The lost objects, besides the main one. An update of `property` creates each again."""
        return ()

    async def drift(self, ctx: Context) -> Iterable[Difference]:
        """Compare the object with its properties. Called only when the object is not missing."""
        live, wanted = await self.observe(ctx), self.wanted(ctx)
        for name in self.labels & live.keys() & wanted.keys():
            live[name] = {k: v for k, v in (live[name] or {}).items() if k in wanted[name]}
        found = {
            name: Difference(name, wanted[name], live[name], self.obstacle(ctx, name, live[name]))
            for name in self.schema.properties
            if name in live and name in wanted
            if not self.matches(ctx, name, wanted[name], live[name])
        }
        for part in await self.missing_parts(ctx):
            found[part.property] = replace(found.get(part.property, part), missing=True)
        return list(found.values())

    async def collateral(self, ctx: Context) -> Mapping[str, PropertyIssue]:
        """By ID, objects that should stay, but that cannot outlast this object on this cloud."""
        return {}

    async def deletion_issues(self, ctx: Context) -> Iterable[PropertyIssue]:
        """Reasons why `delete` could never finish in this run. Each refuses the deletion."""
        return ()

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        """Search the cloud, with no cache, for every object that this intent's requests created."""
        return []

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        """Every object that would block the deletion. The engine filters out the stack's own."""
        return ()

    async def implicit_parts(self, ctx: Context, kind: str) -> Iterable[str]:
        """The IDs of objects of this lookup kind that the cloud creates and deletes with it."""
        return ()

    # Writing. Each returns only when the cloud says that the work is done.

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        """Apply the `changed` properties, whatever values the cloud has now."""

    async def delete(self, ctx: Context) -> None:
        """Delete all the parts.

        Creation may have stopped at any point, and any part may be gone.
        """

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        """Delete an orphan or duplicate object that `find` returned."""

    async def back_up(self, ctx: Context) -> None:
        """For the deletion policy Snapshot: keep a copy. `delete` follows only on success."""
        raise Refused(f"{self.name} does not support the deletion policy Snapshot")

    async def snapshot(self, ctx: Context, name: str) -> Properties | None:
        """Copy the data under this unique name, and return the properties that restore it."""
        return None

    async def delete_snapshot(self, ctx: Context, name: str) -> None:
        """Delete the copies that `snapshot` made under this name. The resource may be gone."""

    async def suspend(self, ctx: Context) -> None: ...

    async def resume(self, ctx: Context) -> None: ...
