"""Pools, their members and their health monitors."""

import ipaddress

from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.octavia import api
from stoker.sandbox.octavia.api import fault, invalid
from stoker.sandbox.octavia.listeners import check_pairing
from stoker.sandbox.octavia.tree import COMMON, Part, find, ids, neutron_object, remove

_HTTP_DEFAULTS = {"http_method": "GET", "url_path": "/", "expected_codes": "200"}
_TLS_DEFAULTS = {
    "tls_ciphers": "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384",
    "tls_versions": ["TLSv1.2", "TLSv1.3"],
    "alpn_protocols": ["h2", "http/1.1", "http/1.0"],
}


def _fill_in_tls_settings(row: Json, given: Json, *, is_new: bool) -> None:
    """An update gets a default only by giving a null, and never gets one for ALPN."""
    for name, default in _TLS_DEFAULTS.items():
        applies = row["tls_enabled"] if is_new else name != "alpn_protocols"
        if applies and name in given and given[name] is None:
            row[name] = default


class Pool(Part):
    table = key = "pool"
    title = "Pool"
    path = "/pools"
    private = ("loadbalancer_id", "listener_id")
    fields = COMMON | {
        "description": api.text(""),
        "listener_id": api.reference(fixed=True),
        "loadbalancer_id": api.reference(fixed=True),
        "protocol": api.choice(
            "TCP", "HTTP", "HTTPS", "PROXY", "PROXYV2", "UDP", "SCTP", required=True, fixed=True
        ),
        "lb_algorithm": api.choice(
            "ROUND_ROBIN", "LEAST_CONNECTIONS", "SOURCE_IP", "SOURCE_IP_PORT", required=True
        ),
        "session_persistence": api.mapping(),
        "tls_enabled": api.flag(False),
        "tls_ciphers": api.document(),
        "tls_versions": api.strings(),
        "alpn_protocols": api.strings(),
    }

    def balancer_of(self, request: Request, values: Json) -> str:
        if values["loadbalancer_id"]:
            return str(find(request, "loadbalancer", values["loadbalancer_id"])["id"])
        if not values["listener_id"]:
            raise invalid("Must provide at least one of: loadbalancer_id, listener_id")
        return str(find(request, "listener", values["listener_id"])["loadbalancer_id"])

    def check(self, request: Request, row: Json, given: Json) -> None:
        _fill_in_tls_settings(row, given, is_new=request.method == "POST")
        if persistence := given.get("session_persistence"):
            kind, cookie = persistence.get("type"), persistence.get("cookie_name")
            if kind not in ("SOURCE_IP", "HTTP_COOKIE", "APP_COOKIE"):
                raise fault(400, f"Invalid input for field/attribute type. Value: '{kind}'.")
            if (kind == "APP_COOKIE") != bool(cookie):
                raise invalid('Field "cookie_name" goes with "APP_COOKIE" session persistence.')
            row["session_persistence"] = {
                "type": kind,
                "cookie_name": cookie,
                "persistence_timeout": None,
                "persistence_granularity": None,
            }
        if given.get("listener_id"):
            listener = find(request, "listener", given["listener_id"])
            check_pairing(listener, row)
            if listener["default_pool_id"]:
                raise fault(409, "This listener already has a default pool")
            request.world["listener"].update(listener["id"], default_pool_id=row["id"])

    def check_delete(self, request: Request, row: Row) -> None:
        if policy := request.world["l7policy"].first(redirect_pool_id=row["id"]):
            raise fault(409, f"Pool {row['id']} is in use by L7 policy {policy['id']}")

    def release(self, world: World, row: Row) -> None:
        remove(world, "member", pool_id=row["id"])
        remove(world, "healthmonitor", pool_id=row["id"])
        for listener in world["listener"].where(default_pool_id=row["id"]):
            world["listener"].update(listener["id"], default_pool_id=None)

    def relations(self, world: World, row: Row) -> Json:
        monitor = world["healthmonitor"].first(pool_id=row["id"])
        return {
            "loadbalancers": [{"id": row["loadbalancer_id"]}],
            "listeners": ids(world, "listener", default_pool_id=row["id"]),
            "members": ids(world, "member", pool_id=row["id"]),
        } | ({"healthmonitor_id": monitor["id"]} if monitor else {})


class Member(Part):
    table = key = "member"
    title = "Member"
    path = "/pools/{parent}/members"
    parent = "pool"
    private = ("loadbalancer_id", "pool_id")
    fields = COMMON | {
        "address": api.address(required=True, fixed=True),
        "protocol_port": api.number(1, 65535, required=True, fixed=True),
        "subnet_id": api.reference(fixed=True),
        "weight": api.number(0, 256, default=1),
        "backup": api.flag(False),
        "monitor_address": api.address(),
        "monitor_port": api.number(1, 65535),
    }

    def balancer_of(self, request: Request, values: Json) -> str:
        return str(request.world["pool"][values["pool_id"]]["loadbalancer_id"])

    def check(self, request: Request, row: Json, given: Json) -> None:
        if given.get("subnet_id"):
            neutron_object(request, "subnet", given["subnet_id"])
        row["address"] = str(ipaddress.ip_address(row["address"]))
        key = {name: row[name] for name in ("pool_id", "address", "protocol_port")}
        if request.method == "POST" and request.world["member"].first(**key):
            raise fault(
                409,
                f"Another member on this pool is already using ip {row['address']} "
                f"on protocol_port {row['protocol_port']}",
            )


class HealthMonitor(Part):
    table = key = "healthmonitor"
    title = "Health Monitor"
    path = "/healthmonitors"
    private = ("loadbalancer_id", "pool_id")
    fields = COMMON | {
        "pool_id": api.reference(required=True, fixed=True),
        "type": api.choice(
            "HTTP", "HTTPS", "PING", "TCP", "TLS-HELLO", "UDP-CONNECT", required=True, fixed=True
        ),
        "delay": api.number(0, required=True),
        "timeout": api.number(0, required=True),
        "max_retries": api.number(1, 10, required=True),
        "max_retries_down": api.number(1, 10, default=3),
        "http_method": api.choice(
            "GET", "HEAD", "POST", "PUT", "DELETE", "TRACE", "OPTIONS", "CONNECT", "PATCH"
        ),
        "url_path": api.Field(lambda path: str(path).startswith("/"), "a valid URL Path string"),
        "expected_codes": api.text(),
    }

    def balancer_of(self, request: Request, values: Json) -> str:
        return str(find(request, "pool", values["pool_id"])["loadbalancer_id"])

    def check(self, request: Request, row: Json, given: Json) -> None:
        world, kind = request.world, row["type"]
        for name, default in _HTTP_DEFAULTS.items():
            if kind in ("HTTP", "HTTPS"):
                row[name] = row[name] or default
            elif row[name]:
                raise fault(400, f"{name} is not a valid option for health monitors of type {kind}")
        protocol = world["pool"][row["pool_id"]]["protocol"]
        if kind == "UDP-CONNECT" and protocol not in ("UDP", "SCTP"):
            raise invalid(f"The {kind} type is only supported for pools of type UDP and SCTP.")
        if request.method == "POST" and world["healthmonitor"].first(pool_id=row["pool_id"]):
            raise fault(409, "This pool already has a health monitor")

    def relations(self, world: World, row: Row) -> Json:
        return {"pools": [{"id": row["pool_id"]}]}
