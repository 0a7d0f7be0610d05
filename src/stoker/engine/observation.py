"""Reads what a live object really is, for importing it and to avoid needless replacements."""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass

from stoker.engine.context import InstanceContext
from stoker.engine.inventory import compact
from stoker.engine.readings import Reading
from stoker.engine.session import Session
from stoker.model.errors import Gone, NotFound
from stoker.model.instance import Instance
from stoker.model.resource import Difference, Health
from stoker.model.values import Properties, Value, is_known, same


@dataclass(frozen=True, slots=True)
class Observation:
    properties: Properties
    """As a template would give them, with IDs in place of names."""
    attributes: dict[str, Value]
    health: Health


async def observe_object(
    session: Session,
    type: str,
    id: str,
    attributes: Iterable[str] = (),
    known: Properties | None = None,
) -> Observation:
    """Observe an object that no resource describes, with the attributes that are asked for.

    `known` may give the object's parent, such as a member's pool, which saves a search.
    """
    instance = Instance(f"{type} {id}", id, type, type, dict(known or {}), physical_id=id)
    ctx = InstanceContext(session, instance)
    if (health := await ctx.type.health(ctx)) is Health.MISSING:
        raise NotFound(f"The cloud has no {type} with the ID {id!r}.")
    properties = compact(await ctx.type.observe(ctx))
    ctx.properties |= properties
    values = {name: await ctx.type.attribute(ctx, name) for name in attributes}
    return Observation(properties, values, health)


def still_unmatched(
    session: Session, instance: Instance, after: Properties, changed: Set[str]
) -> list[Difference]:
    """The template's values that the object lacked when it was adopted, and that no update gives.

    Such a value is more likely a mistake in the template than a request for a new object.
    """
    if not (names := [n for n in instance.unmatched if n in changed and is_known(after[n])]):
        return []
    ctx = InstanceContext(session, instance)
    ctx.properties = ctx.before | {name: after[name] for name in names}
    return [
        Difference(name, after[name], ctx.before[name], obstacle)
        for name in names
        if (obstacle := ctx.type.obstacle(ctx, name, ctx.before[name]))
    ]


async def already_true(
    session: Session,
    instance: Instance,
    after: Properties,
    changed: Set[str],
    reading: Reading | None,
) -> set[str]:
    """The changed properties that would force a replacement, if the object fits all of them."""
    type = session.inventory.type_of(instance)
    schemas = type.schema.properties
    fixed = {name for name in changed if name in schemas and not schemas[name].update}
    given = {name for name in fixed if after[name] is not None or name not in instance.restated}
    if not given:
        return fixed
    if reading is None or reading.error or reading.health is not Health.HEALTHY:
        return set()
    # A stored value that has not drifted is the object's value, so the new value is not.
    stored = instance.properties.keys() - {each.property for each in reading.differences}
    if given & stored or not all(after[n] not in (None, []) and is_known(after[n]) for n in given):
        return set()
    ctx = InstanceContext(session, instance)
    live: Properties = {}
    with suppress(Gone):
        live = await type.observe(ctx)
    ctx.clear_last_read()
    return fixed if all(same(live.get(name), after[name]) for name in given) else set()
