"""Updates `value_specs`: the fields that a template passes to Neutron without a schema.

A key that is taken out returns to Neutron's default if Stoker knows the default, or else to the
value that an update replaced. If Stoker knows neither, the plan refuses the change.
"""

from collections.abc import Callable, Iterator, Mapping, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context
from stoker.model.schema import Property
from stoker.model.values import Properties, Secret, Unknown, Value, has_secret, is_known, reveal
from stoker.resources.compare import satisfies
from stoker.resources.removals import no_default

_DEFAULTS: Json = {
    "description": "",
    "extra_dhcp_opts": [],
    "qos_policy_id": None,
    "binding:profile": {},
    "binding:host_id": "",
    "router:external": False,
    "service_types": [],
    "dns_publish_fixed_ip": False,
    "dns_domain": "",
}
_TRUE = ("true", "t", "yes", "y", "on", "1")
"""Neutron converts a text or a number to the field's type."""
_REPLACED = "replaced_by_value_specs"
"""The key in the private data of the fields' values from before `value_specs` set them."""


def as_properties(
    specs: Value, schemas: Mapping[str, Property], decode: Callable[[Json], Properties]
) -> Properties:
    """The properties that the fields stand for. If the fields are Unknown, any property may be."""
    fields = reveal(specs)
    if not isinstance(fields, dict):
        return dict.fromkeys(schemas, fields) if isinstance(fields, Unknown) else {}
    decoded = {name: _converted(schemas[name], value) for name, value in decode(fields).items()}
    return (
        {name: Secret(value) for name, value in decoded.items()} if has_secret(specs) else decoded
    )


def _converted(schema: Property, value: Value) -> Value:
    if schema.type == "boolean" and isinstance(value, str | int):
        return str(value).strip().lower() in _TRUE
    if schema.type == "integer" and isinstance(value, str) and value.strip().isdecimal():
        return int(value)
    return value


def removed_keys(ctx: Context) -> set[str]:
    specs = ctx.properties.get("value_specs") or {}
    if not isinstance(specs, dict):  # It is not known yet.
        return set()
    return set(ctx.before.get("value_specs") or ()) - set(specs)


def removal_issues(ctx: Context, property_fields: Set[str]) -> Iterator[PropertyIssue]:
    if not ctx.physical_id or ctx.reverting or not is_known(ctx.before.get("value_specs")):
        return
    for key in sorted(removed_keys(ctx) - property_fields - _resets(ctx).keys()):
        yield no_default(ctx, f"{key} in value_specs", "value_specs")


async def changed_fields(ctx: Context, found: Json) -> Json:
    """Only the fields that differ from `found`, because some can be set only at creation."""
    specs, resets = ctx.properties["value_specs"] or {}, _resets(ctx)
    added = (specs.keys() & found.keys()) - set(ctx.before["value_specs"] or ()) - resets.keys()
    if added:
        ctx.data[_REPLACED] = ctx.data.get(_REPLACED, {}) | {key: found[key] for key in added}
        await ctx.save()
    wanted = {key: resets[key] for key in removed_keys(ctx) & resets.keys()} | specs
    return {k: v for k, v in wanted.items() if k not in found or not satisfies(found[k], v)}


def _resets(ctx: Context) -> Json:
    return {**ctx.data.get(_REPLACED, {}), **_DEFAULTS}
