"""Gives an instance from Heat the IDs and private data that Stoker would have recorded.

Heat does not expose its private data, so the data is rebuilt from Heat's API or from the cloud.
Nothing here writes to the cloud.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from stoker.guests import configs, deployments, signals, urls
from stoker.guests.identifiers import derived_id
from stoker.model.instance import Instance, Intent
from stoker.model.resource import Context, Health, ResourceType
from stoker.model.values import Secret, Value
from stoker.resources.heat.access import AccessKey
from stoker.resources.heat.configs import SoftwareConfig
from stoker.resources.heat.deployment import SoftwareDeployment
from stoker.resources.heat.handles import Handle
from stoker.resources.heat.random_string import RandomString
from stoker.resources.heat.scaling_policy import ScalingPolicy
from stoker.resources.heat.wait_conditions import WaitCondition
from stoker.resources.link import LinkType
from stoker.resources.neutron.floating_ip import ElasticIP
from stoker.resources.nova import server_ports
from stoker.resources.nova.keypair import KeyPair
from stoker.resources.nova.server_base import ServerBase

_REPLACE = "once guests can reach Stoker, renew it with `stoker up --replace`"
_GENERATING = (RandomString, KeyPair, Handle, WaitCondition, ScalingPolicy, AccessKey)


@dataclass(slots=True)
class HeatResource:
    physical_id: str
    attributes: Mapping[str, Value] = field(default_factory=dict)
    """Read only if `generates_values` is true for the type."""


def generates_values(type: ResourceType) -> bool:
    return isinstance(type, _GENERATING)


def scope_data(members: list[str], attributes: Mapping[str, Value]) -> dict[str, Value]:
    """The private data for any group. Each group type keeps only the keys that it uses."""
    removed = attributes.get("removed_rsrc_list") or []
    return {"members": members, "size": len(members), "removed": [str(name) for name in removed]}


async def take_over(
    type: ResourceType, ctx: Context, instance: Instance, theirs: HeatResource
) -> list[tuple[str, str]]:
    """Returns warnings for the user, each with the next step."""
    instance.physical_id = theirs.physical_id or instance.label
    if _was_a_no_op(type) and not await _exists(type, ctx):
        instance.is_no_op = instance.external = True
        return [("Heat made nothing for it, so it stays a no-op", "`up --replace` builds it")]
    if isinstance(type, SoftwareConfig):
        await type.create(ctx)
    elif isinstance(type, SoftwareDeployment):
        await _copy_deployment(ctx, theirs.physical_id)
    elif generates_values(type):
        _keep_generated_values(type, ctx, instance, theirs)
    if type.service:
        await _find_parts(type, ctx, instance)
    notes = list(_pointing_at_heat(type, ctx))
    if type.service and await type.health(ctx) is Health.MISSING:
        notes.append(("the cloud no longer has it", "`stoker up --repair` makes it again"))
    return notes


def _was_a_no_op(type: ResourceType) -> bool:
    """Current Heat accepts these retired types and creates nothing. Older releases created them."""
    return type.service is not None and type.schema.unknown_properties != "error"


async def _exists(type: ResourceType, ctx: Context) -> bool:
    assert type.service
    return bool(ctx.cloud.endpoint(type.service)) and await type.health(ctx) is not Health.MISSING


def _keep_generated_values(
    type: ResourceType, ctx: Context, instance: Instance, theirs: HeatResource
) -> None:
    for name, schema in type.schema.attributes.items():
        if (value := theirs.attributes.get(name)) is not None:
            instance.attributes[name] = Secret(value) if schema.secret else value
            if isinstance(type, RandomString | KeyPair | ScalingPolicy):
                ctx.data[name] = value
    if isinstance(type, Handle):
        # Heat's physical ID for some handles is their signed URL, which must not be shown.
        reference, is_url = theirs.physical_id, "://" in theirs.physical_id
        id = instance.physical_id = derived_id(ctx).hex if is_url else reference
        url = ctx.data["url"] = reference if is_url else theirs.attributes.get("endpoint")
        route = {"url": url and urls.without_secret(url), "swift": None}
        signals.open_handle(ctx.documents, id, reference, type.dialect, route)


async def _copy_deployment(ctx: Context, id: str) -> None:
    """Keeps the ID of the deployment's last config, so that the guest does not run it again."""

    async def read(kind: str, id: str) -> dict[str, Value]:
        reply = await ctx.cloud.request("orchestration", "GET", f"/{kind}s/{id}")
        return dict(reply.json[kind])

    if not id:
        return
    deployment = await read("software_deployment", id)
    config = await read("software_config", deployment["config_id"])
    configs.create(ctx.documents, config, id=config["id"], owner=ctx.stack.root_id)
    deployments.create(ctx.documents, deployment, id=id)
    ctx.data["sent"] = [config["id"]]


async def _find_parts(type: ResourceType, ctx: Context, instance: Instance) -> None:
    if isinstance(type, LinkType):
        instance.physical_id = await type.locate(ctx, type.key(ctx)) or instance.physical_id
    instance.intents[""] = Intent("", instance.mark, id=instance.physical_id)
    if isinstance(type, ElasticIP) and (found := await type.read(ctx)):
        ctx.data["address"] = found["floating_ip_address"]
    if isinstance(type, ServerBase):
        for part, id in (
            await server_ports.made_by_heat(ctx, type.to_spec(ctx.properties))
        ).items():
            instance.intents[part] = Intent(part, instance.mark, id=id)


def _pointing_at_heat(type: ResourceType, ctx: Context) -> Iterator[tuple[str, str]]:
    if isinstance(type, Handle):
        yield "its signal URL, and any copy inside a guest, still leads to Heat", _REPLACE
    elif isinstance(type, ScalingPolicy):
        yield "its webhook, and any alarm that calls it, still leads to Heat", _REPLACE
    elif isinstance(type, AccessKey):
        yield "its key is good for Heat only", _REPLACE
    elif ctx.properties.get("user_data_format") == "SOFTWARE_CONFIG" or (
        type.name == "OS::Heat::DeployedServer"
    ):
        yield (
            "any agent on it still polls Heat, so it will see no new deployment",
            "replace the server before you change its deployments",
        )
