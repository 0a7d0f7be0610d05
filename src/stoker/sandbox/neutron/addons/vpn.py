"""VPN as a service."""

from typing import Any

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.addons.declared import declare
from stoker.sandbox.neutron.api import bad_request, error
from stoker.sandbox.neutron.fields import ADMIN_STATE, NAMED, REQUIRED, Field, one_of, reference
from stoker.sandbox.neutron.routers import gateway_port, interfaces
from stoker.sandbox.traits import has_trait

_LIFETIME = {"units": "seconds", "value": 3600}
_DEAD_PEER = {"action": "hold", "interval": 30, "timeout": 120}
_CIPHERS = [
    f"aes-{bits}{mode}"
    for bits in (128, 192, 256)
    for mode in ("", *(f"-{name}-{icv}" for name in ("ccm", "gcm") for icv in (8, 12, 16)))
]


def _with_defaults(defaults: Json, **parts: fields.Check) -> Field:
    def check(value: Any) -> Any:
        return defaults | fields.record(**parts)(value or {})

    return Field(check, defaults)


_POLICY = {
    **NAMED,
    "auth_algorithm": Field(
        one_of("sha1", "sha256", "sha384", "sha512", "aes-xcbc", "aes-cmac"), "sha1"
    ),
    "encryption_algorithm": Field(one_of("3des", *_CIPHERS), "aes-128"),
    "pfs": Field(one_of(*(f"group{n}" for n in (2, 5, *range(14, 32)))), "group5"),
    "lifetime": _with_defaults(_LIFETIME, units=one_of("seconds"), value=fields.between(0)),
}

IKE_POLICIES = declare(
    "ikepolicy",
    "vpn/ikepolicies",
    {
        **_POLICY,
        "phase1_negotiation_mode": Field(one_of("main", "aggressive"), "main"),
        "ike_version": Field(one_of("v1", "v2"), "v1"),
    },
    title="IKEPolicy",
)
IPSEC_POLICIES = declare(
    "ipsecpolicy",
    "vpn/ipsecpolicies",
    {
        **_POLICY,
        "transform_protocol": Field(one_of("esp", "ah", "ah-esp"), "esp"),
        "encapsulation_mode": Field(one_of("tunnel", "transport"), "tunnel"),
    },
    title="IPsecPolicy",
)
declare(
    "endpoint_group",
    "vpn/endpoint-groups",
    {
        **NAMED,
        "type": Field(one_of("cidr", "network", "router", "subnet", "vlan"), REQUIRED, put=False),
        "endpoints": Field(fields.list_of(fields.text), [], put=False),
    },
    title="VPNEndpointGroup",
)
SERVICES = declare(
    "vpnservice",
    "vpn/vpnservices",
    {
        **NAMED,
        **ADMIN_STATE,
        "router_id": reference("router", required=True),
        "subnet_id": reference("subnet", put=False),
    },
    title="VPNService",
    # The service stays in PENDING_CREATE until it has a connection.
    initial={"status": "PENDING_CREATE", "external_v4_ip": None, "external_v6_ip": None},
)
CONNECTIONS = declare(
    "ipsec_site_connection",
    "vpn/ipsec-site-connections",
    {
        **NAMED,
        **ADMIN_STATE,
        "vpnservice_id": reference("vpnservice", required=True),
        "ikepolicy_id": reference("ikepolicy", required=True),
        "ipsecpolicy_id": reference("ipsecpolicy", required=True),
        "local_ep_group_id": reference("endpoint_group"),
        "peer_ep_group_id": reference("endpoint_group"),
        "peer_address": Field(fields.text, REQUIRED),
        "peer_id": Field(fields.text, REQUIRED),
        "local_id": Field(fields.text, ""),
        "peer_cidrs": Field(fields.list_of(fields.cidr), []),
        "psk": Field(fields.text, REQUIRED),
        "mtu": Field(fields.between(68), 1500),
        "initiator": Field(one_of("bi-directional", "response-only"), "bi-directional"),
        "dpd": _with_defaults(
            _DEAD_PEER,
            action=one_of("hold", "clear", "restart", "restart-by-peer", "disabled"),
            interval=fields.between(0),
            timeout=fields.between(0),
        ),
    },
    title="IPsecSiteConnection",
    initial={"route_mode": "static", "auth_mode": "psk"},
    pending="PENDING_CREATE",
)


def _check_hash(request: Request, old: Row | None, policy: Json) -> None:
    """The API still takes sha1, and has it as its default, but the database does not."""
    if policy["auth_algorithm"] == "sha1" and not has_trait(request.world, "train"):
        message = "Request Failed: internal server error while processing your request."
        raise error(500, "HTTPInternalServerError", message)


IKE_POLICIES.before_write(_check_hash)
IPSEC_POLICIES.before_write(_check_hash)


@SERVICES.before_write
def _check_router(request: Request, old: Row | None, vpn: Json) -> None:
    if old and old["status"].startswith("PENDING"):
        message = f"Invalid state {old['status']} of vpnaas resource {old['id']} for updating"
        raise error(400, "VPNStateInvalidToUpdate", message)
    if old:
        return
    world, router_id, subnet_id = request.world, vpn["router_id"], vpn["subnet_id"]
    gateway = gateway_port(world, router_id)
    if gateway is None:
        raise error(
            400, "RouterIsNotExternal", f"Router {router_id} has no external network gateway set"
        )
    joined = [f["subnet_id"] for port in interfaces(world, router_id) for f in port["fixed_ips"]]
    if subnet_id and subnet_id not in joined and "_assumed" not in world["subnet"][subnet_id]:
        message = f"Subnet {subnet_id} is not connected to Router {router_id}"
        raise error(400, "SubnetIsNotConnectedToRouter", message)
    for address in (fixed["ip_address"] for fixed in gateway["fixed_ips"]):
        vpn[f"external_v{fields.as_address(address).version}_ip"] = address


@CONNECTIONS.before_write
def _check_connection(request: Request, old: Row | None, connection: Json) -> None:
    vpn = request.world[SERVICES.kind][connection["vpnservice_id"]]
    groups = connection["local_ep_group_id"], connection["peer_ep_group_id"]
    if vpn["subnet_id"] and (any(groups) or not connection["peer_cidrs"]):
        reason = "A VPN service with a subnet takes peer CIDRs, and no endpoint groups"
        raise bad_request(CONNECTIONS.kind, reason)
    if not vpn["subnet_id"] and (connection["peer_cidrs"] or not all(groups)):
        reason = "A VPN service with no subnet takes both endpoint groups, and no peer CIDRs"
        raise bad_request(CONNECTIONS.kind, reason)
    if connection["dpd"]["timeout"] <= connection["dpd"]["interval"]:
        raise bad_request(CONNECTIONS.kind, "dpd_timeout is equal to or less than dpd_interval")
    SERVICES.touch(request, vpn["id"], status="ACTIVE")
