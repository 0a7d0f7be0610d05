"""Listeners, and the L7 policies and rules that route their requests."""

import ipaddress
from urllib.parse import urlsplit

from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.octavia import api
from stoker.sandbox.octavia.api import fault, invalid
from stoker.sandbox.octavia.tree import COMMON, Part, find, ids, remove

_PROXIES = ("PROXY", "PROXYV2")
_POOL_PROTOCOLS = {
    "TCP": ("HTTP", "HTTPS", "TCP", *_PROXIES),
    "HTTP": ("HTTP", *_PROXIES),
    "HTTPS": ("HTTPS", "TCP", *_PROXIES),
    "TERMINATED_HTTPS": ("HTTP", *_PROXIES),
    "UDP": ("UDP",),
    "SCTP": ("SCTP",),
    "PROMETHEUS": (),
}
_TARGETS = {
    "REJECT": None,
    "REDIRECT_TO_POOL": "redirect_pool_id",
    "REDIRECT_TO_URL": "redirect_url",
    "REDIRECT_PREFIX": "redirect_prefix",
}


def check_pairing(listener: Row, pool: Row) -> None:
    if "_assumed" in listener or "_assumed" in pool:
        return
    if pool["loadbalancer_id"] != listener["loadbalancer_id"]:
        raise fault(404, f"Pool {pool['id']} not found.")
    if pool["protocol"] not in _POOL_PROTOCOLS[listener["protocol"]]:
        raise invalid(
            f"The pool protocol '{pool['protocol']}' is invalid while the listener protocol is "
            f"'{listener['protocol']}'."
        )


def _transport(listener: Row) -> str:
    return str(listener["protocol"]) if listener["protocol"] in ("UDP", "SCTP") else "TCP"


class Listener(Part):
    table = key = "listener"
    title = "Listener"
    path = "/listeners"
    fields = COMMON | {
        "description": api.text(""),
        "loadbalancer_id": api.reference(required=True, fixed=True),
        "protocol": api.choice(*_POOL_PROTOCOLS, required=True, fixed=True),
        "protocol_port": api.number(1, 65535, required=True, fixed=True),
        "connection_limit": api.number(-1, default=-1),
        "default_pool_id": api.reference(),
        "default_tls_container_ref": api.text(),
        "sni_container_refs": api.strings([]),
        "allowed_cidrs": api.strings(),
        "insert_headers": api.mapping({}),
        "timeout_client_data": api.number(0, default=50000),
        "timeout_member_connect": api.number(0, default=5000),
        "timeout_member_data": api.number(0, default=50000),
    }

    def balancer_of(self, request: Request, values: Json) -> str:
        return str(find(request, "loadbalancer", values["loadbalancer_id"])["id"])

    def check(self, request: Request, row: Json, given: Json) -> None:
        has_certificate = row["default_tls_container_ref"] or row["sni_container_refs"]
        if row["protocol"] == "TERMINATED_HTTPS" and not has_certificate:
            raise invalid(
                "An SNI or default certificate container reference must be provided for "
                "TERMINATED_HTTPS protocol listeners."
            )
        if row["protocol"] != "TERMINATED_HTTPS" and has_certificate:
            raise invalid(
                "Certificate container references are only allowed on TERMINATED_HTTPS protocol "
                "listeners."
            )
        for cidr in row["allowed_cidrs"] or ():
            if not api.parses(lambda text: ipaddress.ip_network(text, strict=False), cidr):
                raise fault(400, f"Invalid input for field/attribute allowed_cidrs: '{cidr}'.")
        if row["allowed_cidrs"]:
            row["allowed_cidrs"] = [
                str(ipaddress.ip_network(c, False)) for c in row["allowed_cidrs"]
            ]
        if given.get("default_pool_id"):
            check_pairing(row, find(request, "pool", row["default_pool_id"]))
        port = row["protocol_port"]
        siblings = request.world["listener"].where(loadbalancer_id=row["loadbalancer_id"])
        for other in siblings:
            clashes = other["protocol_port"] == port and _transport(other) == _transport(row)
            if clashes and other["id"] != row["id"]:
                raise fault(
                    409,
                    "Another Listener on this Load Balancer is already using protocol "
                    f"{other['protocol']} and protocol_port {port}",
                )

    def release(self, world: World, row: Row) -> None:
        remove(world, "l7policy", listener_id=row["id"])

    def relations(self, world: World, row: Row) -> Json:
        return {
            "loadbalancers": [{"id": row["loadbalancer_id"]}],
            "l7policies": ids(world, "l7policy", listener_id=row["id"]),
        }


class L7Policy(Part):
    table = key = "l7policy"
    title = "L7 Policy"
    path = "/l7policies"
    fields = COMMON | {
        "description": api.text(""),
        "listener_id": api.reference(required=True, fixed=True),
        "action": api.choice(*_TARGETS, required=True),
        "redirect_pool_id": api.reference(),
        "redirect_url": api.text(),
        "redirect_prefix": api.text(),
        "redirect_http_code": api.number(301, 308),
        "position": api.number(1, default=2**31 - 1),
    }

    def balancer_of(self, request: Request, values: Json) -> str:
        return str(find(request, "listener", values["listener_id"])["loadbalancer_id"])

    def check(self, request: Request, row: Json, given: Json) -> None:
        world = request.world
        listener = world["listener"][row["listener_id"]]
        if listener["protocol"] not in ("HTTP", "TERMINATED_HTTPS"):
            raise invalid(f"{listener['protocol']} protocol listeners do not support L7 policies.")
        target = _TARGETS[row["action"]]
        row.update({name: None for name in _TARGETS.values() if name and name != target})
        if target and not row[target]:
            raise fault(400, f"Invalid L7 Policy arguments: {target} must be set.")
        if target == "redirect_pool_id":
            check_pairing(listener, find(request, "pool", row[target]))
        elif target and urlsplit(row[target]).scheme not in ("http", "https"):
            raise fault(400, f"Not a valid URL: {row[target]}")
        others = [p for p in _in_order(world, listener["id"]) if p["id"] != row["id"]]
        row["position"] = min(row["position"], len(others) + 1)
        _renumber(world, others, skipping=row["position"])

    def release(self, world: World, row: Row) -> None:
        remove(world, "l7rule", l7policy_id=row["id"])
        _renumber(world, _in_order(world, row["listener_id"]))

    def relations(self, world: World, row: Row) -> Json:
        return {"rules": ids(world, "l7rule", l7policy_id=row["id"])}


def _in_order(world: World, listener_id: str) -> list[Row]:
    return sorted(world["l7policy"].where(listener_id=listener_id), key=lambda p: p["position"])


def _renumber(world: World, policies: list[Row], skipping: int = 2**31) -> None:
    for position, policy in enumerate(policies, 1):
        world["l7policy"].update(policy["id"], position=position + (position >= skipping))


class L7Rule(Part):
    table = "l7rule"
    key = "rule"
    title = "L7 Rule"
    path = "/l7policies/{parent}/rules"
    parent = "l7policy"
    private = ("loadbalancer_id", "l7policy_id")
    fields = {name: field for name, field in COMMON.items() if name != "name"} | {
        "type": api.choice("HOST_NAME", "PATH", "FILE_TYPE", "HEADER", "COOKIE", required=True),
        "compare_type": api.choice(
            "REGEX", "STARTS_WITH", "ENDS_WITH", "CONTAINS", "EQUAL_TO", required=True
        ),
        "key": api.text(),
        "value": api.text(required=True),
        "invert": api.flag(False),
    }

    def balancer_of(self, request: Request, values: Json) -> str:
        return str(request.world["l7policy"][values["l7policy_id"]]["loadbalancer_id"])

    def check(self, request: Request, row: Json, given: Json) -> None:
        if row["type"] in ("HEADER", "COOKIE") and not row["key"]:
            raise fault(400, "Invalid L7 Rule: L7 rule type requires a key")
        if row["type"] == "FILE_TYPE" and row["compare_type"] not in ("REGEX", "EQUAL_TO"):
            raise fault(400, "Invalid L7 Rule: invalid comparison type for rule type")
