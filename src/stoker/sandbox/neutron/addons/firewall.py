"""Firewall as a service, version 2."""

from typing import Any

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.addons.declared import declare
from stoker.sandbox.neutron.api import error, service
from stoker.sandbox.neutron.fields import (
    ADMIN_STATE,
    NAMED,
    SHARED,
    Field,
    one_of,
    optional,
    reference,
)
from stoker.sandbox.neutron.ports import PORTS
from stoker.sandbox.neutron.rest import changeable, checked

_IDS = fields.list_of(fields.uuid)


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _address(value: Any) -> Any:
    fields.prefix(value)
    return value


def _ports(value: Any) -> str:
    for number in str(value).split(":", 1):
        fields.between(1, 65535)(number)
    return str(value)


RULES = declare(
    "firewall_rule",
    "fwaas/firewall_rules",
    {
        **NAMED,
        **SHARED,
        "protocol": Field(
            one_of(None, "tcp", "udp", "icmp", "ipv6-icmp", "sctp", "dccp", convert=_lower), None
        ),
        "ip_version": Field(fields.ip_version, 4),
        "source_ip_address": Field(optional(_address), None),
        "destination_ip_address": Field(optional(_address), None),
        "source_port": Field(optional(_ports), None),
        "destination_port": Field(optional(_ports), None),
        "action": Field(one_of("allow", "deny", "reject", convert=_lower), "deny"),
        "enabled": Field(fields.boolean, True),
    },
)
POLICIES = declare(
    "firewall_policy",
    "fwaas/firewall_policies",
    {
        **NAMED,
        **SHARED,
        "firewall_rules": Field(_IDS, [], refers="firewall_rule"),
        "audited": Field(fields.boolean, False),
    },
)
GROUPS = declare(
    "firewall_group",
    "fwaas/firewall_groups",
    {
        **NAMED,
        **SHARED,
        **ADMIN_STATE,
        "ports": Field(_IDS, [], refers="port", on_delete="ignore"),
        "ingress_firewall_policy_id": reference("firewall_policy"),
        "egress_firewall_policy_id": reference("firewall_policy"),
    },
    initial={"status": "INACTIVE"},
    exclusive=("ports",),
)


@RULES.before_write
def _check_rule(request: Request, old: Row | None, rule: Json) -> None:
    has_ports = rule["source_port"] or rule["destination_port"]
    if has_ports and rule["protocol"] in (None, "icmp", "ipv6-icmp"):
        message = f"Source and destination ports are not allowed with protocol {rule['protocol']}."
        raise error(400, "FirewallRuleWithPortWithoutProtocolInvalid", message)
    for address in filter(None, (rule["source_ip_address"], rule["destination_ip_address"])):
        if fields.as_prefix(address).version != rule["ip_version"]:
            message = "Invalid input - IP addresses do not agree with IP Version."
            raise error(400, "FirewallIpAddressConflict", message)


@RULES.when_shown
def _add_policies(request: Request, shown: Json) -> None:
    policies = request.world[POLICIES.kind].where(firewall_rules=shown["id"])
    shown["firewall_policy_id"] = [policy["id"] for policy in policies]


@GROUPS.before_write
def _set_status(request: Request, old: Row | None, group: Json) -> None:
    has_policy = group["ingress_firewall_policy_id"] or group["egress_firewall_policy_id"]
    group["status"] = "ACTIVE" if group["ports"] and has_policy else "INACTIVE"


@GROUPS.before_delete
def _refuse_deleting_active_group(request: Request, group: Row) -> None:
    if group["status"] == "ACTIVE":
        raise error(409, "FirewallGroupInUse", f"Firewall group {group['id']} is still active.")


@PORTS.before_delete
def _leave_group(request: Request, port: Row) -> None:
    for group in request.world[GROUPS.kind].where(ports=port["id"]):
        kept = [id for id in group["ports"] if id != port["id"]]
        GROUPS.touch(
            request, group["id"], ports=kept, status=group["status"] if kept else "INACTIVE"
        )


def _rule_request(request: Request, id: str) -> tuple[Row, Json, str]:
    policy = changeable(request, POLICIES, id)
    body = checked("body", fields.mapping, request.json)
    return policy, body, RULES.find(request, body.get("firewall_rule_id"))["id"]


def _position(policy: Row, rule_id: str) -> int:
    if rule_id not in policy["firewall_rules"]:
        message = f"Firewall rule {rule_id} is not associated with firewall policy {policy['id']}."
        raise error(400, "FirewallRuleNotAssociatedWithPolicy", message)
    return int(policy["firewall_rules"].index(rule_id))


def _with_rules(request: Request, policy: Row, rules: list[str]) -> Json:
    changes = {"firewall_rules": rules, "audited": False}
    return POLICIES.show(request, POLICIES.update(request, policy, changes))


@service.route("PUT", "/v2.0/fwaas/firewall_policies/{id}/insert_rule")
def insert_rule(request: Request, id: str) -> Json:
    policy, body, rule_id = _rule_request(request, id)
    rules = list(policy["firewall_rules"])
    if rule_id in rules:
        raise error(409, "FirewallRuleAlreadyAssociated", f"Rule {rule_id} is already in {id}.")
    before, after = body.get("insert_before"), body.get("insert_after")
    rules.insert(
        _position(policy, before) if before else _position(policy, after) + 1 if after else 0,
        rule_id,
    )
    return _with_rules(request, policy, rules)


@service.route("PUT", "/v2.0/fwaas/firewall_policies/{id}/remove_rule")
def remove_rule(request: Request, id: str) -> Json:
    policy, _, rule_id = _rule_request(request, id)
    rules = list(policy["firewall_rules"])
    del rules[_position(policy, rule_id)]
    return _with_rules(request, policy, rules)
