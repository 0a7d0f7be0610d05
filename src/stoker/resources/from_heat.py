"""Gives an instance from Heat the IDs and private data that Stoker would have recorded.

Heat does not expose its private data, so the data is rebuilt from Heat's API or from the cloud.
Nothing here writes to the cloud.
"""

from collections.abc import Mapping

from stoker.model.instance import Instance, Intent
from stoker.model.resource import Context, Health, ResourceType
from stoker.model.values import Secret, Value
from stoker.resources.import_hooks import HeatResource, ImportHooks


def generates_values(type: ResourceType) -> bool:
    return isinstance(type, ImportHooks) and type.generates_values


def scope_data(members: list[str], attributes: Mapping[str, Value]) -> dict[str, Value]:
    """The private data for any group. Each group type keeps only the keys that it uses."""
    removed = attributes.get("removed_rsrc_list") or []
    return {"members": members, "size": len(members), "removed": [str(name) for name in removed]}


async def take_over(
    type: ResourceType, ctx: Context, instance: Instance, source: HeatResource
) -> list[tuple[str, str]]:
    """Returns warnings for the user, each with the next step."""
    instance.physical_id = source.physical_id or instance.label
    if _was_a_no_op(type) and not await _exists(type, ctx):
        instance.is_no_op = instance.external = True
        return [("Heat made nothing for it, so it stays a no-op", "`up --replace` builds it")]
    notes = []
    if isinstance(type, ImportHooks):
        if type.generates_values:
            _copy_attributes(type, ctx, instance, source)
        await type.import_from_heat(ctx, instance, source)
        if warning := type.import_warning(ctx):
            notes.append(warning)
    if type.service:
        instance.intents[""] = Intent("", instance.mark, id=instance.physical_id)
    if type.service and await type.health(ctx) is Health.MISSING:
        notes.append(("the cloud no longer has it", "`stoker up` makes it again"))
    return notes


def _was_a_no_op(type: ResourceType) -> bool:
    """Current Heat accepts these retired types and creates nothing. Older releases created them."""
    return type.service is not None and type.schema.unknown_properties != "error"


async def _exists(type: ResourceType, ctx: Context) -> bool:
    assert type.service
    return bool(ctx.cloud.endpoint(type.service)) and await type.health(ctx) is not Health.MISSING


def _copy_attributes(
    type: ImportHooks, ctx: Context, instance: Instance, source: HeatResource
) -> None:
    for name, schema in type.schema.attributes.items():
        if (value := source.attributes.get(name)) is not None:
            instance.attributes[name] = Secret(value) if schema.secret else value
            if type.attributes_in_data:
                ctx.data[name] = value
