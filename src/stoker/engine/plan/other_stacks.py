"""Finds the resources of other stacks in the state that use objects which are to be deleted."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from stoker.engine.context import InstanceContext
from stoker.engine.inventory import SHORTEST_UNIQUE_ID, Inventory
from stoker.engine.name_lookup import names_in
from stoker.engine.peers import owns_reference
from stoker.engine.plan.delete_blockers import lasting_blockers
from stoker.engine.session import Session
from stoker.model.errors import Blocker, CloudError
from stoker.model.instance import Instance
from stoker.model.resource import Health
from stoker.model.usage import Reference, Use
from stoker.model.values import leaves, reveal

_LONGEST_ID = 512
# An ID in these properties is only a note.
_FREE_TEXT = frozenset({"name", "description", "metadata", "tags", "value"})


def references_in(inventory: Inventory) -> Iterator[Reference]:
    """Every value in a stack's properties that may be the ID of an object from outside it."""
    own = {
        id
        for instance in inventory
        if not instance.external
        for id in _own_ids(inventory, instance)
    }
    for instance in inventory:
        if instance.is_scope or not (instance.physical_id or instance.intents):
            continue
        service = inventory.type_of(instance).service
        for kind, id in dict.fromkeys(_possible_ids(inventory, instance)):
            if id not in own:
                yield Reference(id, kind, instance.path, instance.region, service)


def _possible_ids(inventory: Inventory, instance: Instance) -> Iterator[tuple[str | None, str]]:
    type = inventory.type_of(instance)
    if instance.external and instance.physical_id:
        yield type.named_as[0] if type.named_as else None, instance.physical_id
        return
    for properties in inventory.versions(instance):
        for name, schema in type.schema.properties.items():
            looked_up = {id: kind for kind, id in names_in(properties[name], schema)}
            yield from ((kind, id) for id, kind in looked_up.items())
            for value in () if name in _FREE_TEXT else leaves(properties[name]):
                if isinstance(value, str) and value not in looked_up and len(value) <= _LONGEST_ID:
                    names_its_parent = schema.required and schema.type == "string"
                    if len(value) >= SHORTEST_UNIQUE_ID or names_its_parent:
                        yield None, value


def _own_ids(inventory: Inventory, instance: Instance) -> set[str]:
    """The IDs that an instance owns. A link, such as an attachment, does not own its ends' IDs."""
    if instance.is_scope:
        return set()
    ids = {instance.physical_id, *(intent.id for intent in instance.intents.values())}
    chose_its_id = inventory.type_of(instance).named_as or _is_known_by_name(instance)
    if not chose_its_id and not owns_reference(inventory.peer(instance)):
        ids -= {leaf for leaf in leaves(inventory.versions(instance)) if isinstance(leaf, str)}
    return {id for id in ids if id}


def _is_known_by_name(instance: Instance) -> bool:
    return bool(instance.physical_id == reveal(instance.properties.get("name")))


async def find_uses(session: Session, to_delete: Iterable[Instance]) -> list[Use]:
    """The uses that the other stacks' stored properties show, by ID or by name."""
    if not (existing := session.inventory.having_cloud_objects(to_delete)):
        return []
    references = session.other_stacks.references()
    kinds = sorted(references.kinds())

    async def ids_of(instance: Instance) -> set[str]:
        ctx, ids = InstanceContext(session, instance), _own_ids(session.inventory, instance)
        for kind in kinds:
            with suppress(CloudError):
                ids.update(await ctx.type.implicit_parts(ctx, kind))
        return ids

    id_sets = await asyncio.gather(*map(ids_of, existing))
    by_id: dict[str, list[Use]] = defaultdict(list)
    for use in references.to(set().union(*id_sets)):
        by_id[use.reference.id].append(use)

    async def uses_of(instance: Instance, ids: set[str]) -> list[Use]:
        ctx = InstanceContext(session, instance)
        uses = [
            use.of(instance.path)
            for id in sorted(ids)
            for use in by_id.get(id, ())
            if _refers_to(session, use, instance)
        ]
        with suppress(CloudError):
            if uses and await ctx.type.health(ctx) is Health.MISSING:
                return []
        return uses

    results = await asyncio.gather(*map(uses_of, existing, id_sets)) if by_id else []
    return [use for uses in results for use in uses]


def _refers_to(session: Session, use: Use, instance: Instance) -> bool:
    reference, own = use.reference, session.stack
    type, in_project = session.inventory.type_of(instance), use.stack.project_id == own.project_id
    is_name = reference.id == instance.physical_id and _is_known_by_name(instance)
    if len(reference.id) >= SHORTEST_UNIQUE_ID and not is_name:
        # A lookup proves that the other project may see the object. Any text can hold an ID.
        return in_project or reference.kind is not None
    if not in_project or (reference.region or use.stack.region) != (instance.region or own.region):
        return False
    if reference.kind:
        return type.named_as is not None and reference.kind == type.named_as[0]
    return type.service is not None and reference.service == type.service


async def _find_indirect_uses(session: Session, to_delete: Iterable[Instance]) -> list[Use]:
    """The uses that only the cloud shows, such as a floating IP's use of a router interface.

    No property names the provider of a fact, so the cloud is asked for each provider's blockers.
    """
    inventory = session.inventory

    def provides_a_fact(instance: Instance) -> bool:
        peer = inventory.peer(instance)
        return any(inventory.type_of(instance).provides(peer.reference, peer.properties, inventory))

    async def uses_of(instance: Instance) -> list[Use]:
        with suppress(CloudError):
            return uses_among(session, instance.path, await lasting_blockers(session, instance))
        return []

    providers = list(filter(provides_a_fact, inventory.having_cloud_objects(to_delete)))
    if not providers or not session.other_stacks.exist():
        return []
    return [use for uses in await asyncio.gather(*map(uses_of, providers)) for use in uses]


def uses_among(session: Session, path: str, blockers: Iterable[Blocker]) -> list[Use]:
    """The blockers of the resource at `path` that belong to another stack."""
    owners = (
        session.other_stacks.owner_of(blocker.id, blocker.attached_to) for blocker in blockers
    )
    return [use.of(path) for use in owners if use]


async def find_all_uses(session: Session, to_delete: Sequence[Instance]) -> list[Use]:
    return await find_uses(session, to_delete) + await _find_indirect_uses(session, to_delete)
