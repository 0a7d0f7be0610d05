"""The effects of security groups and their rules."""

from collections.abc import Iterator

from stoker.engine.context import InstanceContext
from stoker.model.cloud import Json
from stoker.model.values import Properties, Unknown, Value, first_unknown, is_known
from stoker.preview.prediction.draft import Draft, Effect, Resource
from stoker.resources.neutron.rules import Rule, protocol_name
from stoker.resources.neutron.security_group import wanted_rules

_RULES = "security_group_rules"
_RULE = (
    *("security_group", "direction", "ethertype", "protocol", "port_range_min", "port_range_max"),
    *("remote_group", "remote_ip_prefix"),
)


def _known_part(entry: Properties) -> Properties:
    """A field that is not known is left out, which gives the widest rule."""
    known = {name: value if is_known(value) else None for name, value in entry.items()}
    if not is_known([entry.get("remote_mode"), entry.get("remote_group_id")]):
        known |= {"remote_mode": None, "remote_group_id": None, "remote_ip_prefix": None}
    return known


def _body(id: str, rule: Rule, unknown: Unknown | None) -> Json:
    """A rule with an Unknown in any field is treated as uncertain."""
    open_fields = {"direction": unknown, "ethertype": unknown, "unknown": unknown}
    return {"id": id} | (open_fields if unknown else {}) | rule.fields


def _listed(resource: Resource) -> Iterator[tuple[Rule, Unknown | None]]:
    type: Value = resource.type
    lists = dict.fromkeys(type.rule_lists.values())
    for name in lists:
        entries = resource.properties[name] or []
        for entry in entries if isinstance(entries, list) else [entries]:
            if isinstance(entry, Unknown):
                yield Rule.of({"direction": "ingress"}), entry
            else:
                [rule] = type.listed(lists | {name: [_known_part(entry)]}, resource.id)
                yield rule, first_unknown(entry | {"description": None})


def _own_rules(resource: Resource) -> Iterator[Json]:
    listed = list(_listed(resource))
    certain = [rule for rule, unknown in listed if not unknown]
    has_egress = any(rule.fields.get("direction") == "egress" for rule, _ in listed)
    own = [
        rule
        for rule in wanted_rules(certain, resource.data)
        if rule in certain or not (has_egress and rule.is_egress)
    ]
    uncertain = [(rule, unknown) for rule, unknown in listed if unknown]
    for index, (rule, unknown) in enumerate([*((rule, None) for rule in own), *uncertain]):
        yield _body(resource.part(f"rule {index}"), rule, unknown)


def _put_group(draft: Draft, resource: Resource) -> None:
    type: Value = resource.type
    if resource.instance is None:
        draft.add("security group", resource, {"id": resource.id, _RULES: []})
    if resource.changes("stateful"):
        draft.patch("security group", resource.id, {"stateful": resource["stateful"] is not False})
    if not resource.changes(*type.rule_lists.values()):
        return
    separate = []
    if resource.instance:
        ctx = InstanceContext(draft.session, resource.instance)
        held = draft.get("security group", resource.id)[_RULES]
        separate = [
            rule for rule in held if ctx.peer(rule["id"]) or ctx.is_in_another_stack(rule["id"])
        ]
    draft.patch("security group", resource.id, {_RULES: [*separate, *_own_rules(resource)]})


def _put_rule(draft: Draft, resource: Resource) -> None:
    given = {name: resource.properties[name] for name in _RULE}
    known = _known_part(given)
    known |= {
        "remote_group_id": known["remote_group"],
        "protocol": protocol_name(known["protocol"]),
    }
    group = draft.get("security group", resource["security_group"])
    others = [rule for rule in group[_RULES] if rule["id"] != resource.id]
    body = _body(resource.id, Rule.of(known), first_unknown(given))
    draft.stack.paths[resource.id] = resource.path
    draft.patch("security group", group["id"], {_RULES: [*others, body]})


def _remove_rule(draft: Draft, resource: Resource) -> None:
    """A rule stays if its group has that rule anyway."""
    group = draft.find("security group", resource["security_group"])
    if not group or resource.data.get("borrowed"):
        return
    owner = draft.by_id.get(group["id"])
    anyway = (
        {Rule.of(rule) for rule in _own_rules(owner) if is_known(rule)}
        if owner and not owner.is_external
        else set()
    )
    rules = [rule for rule in group[_RULES] if rule["id"] != resource.id or Rule.of(rule) in anyway]
    draft.patch("security group", group["id"], {_RULES: rules})


EFFECTS = {
    "OS::Neutron::SecurityGroup": Effect(("rules", "stateful"), _put_group, kind="security group"),
    "AWS::EC2::SecurityGroup": Effect(
        ("SecurityGroupIngress", "SecurityGroupEgress"), _put_group, kind="security group"
    ),
    "OS::Neutron::SecurityGroupRule": Effect(_RULE, _put_rule, _remove_rule),
}
