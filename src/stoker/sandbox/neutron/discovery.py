"""Neutron's discovery routes: versions, extensions, zones and agents (there are none)."""

from stoker.sandbox.core import Json, Refusal, Request
from stoker.sandbox.neutron.api import error, service
from stoker.sandbox.neutron.missing_extensions import missing_aliases

_EXTENSIONS = """
    address-group address-scope agent allowed-address-pairs auto-allocated-topology
    availability_zone binding default-subnetpools dhcp_agent_scheduler dns-domain-ports
    dns-integration dvr empty-string-filtering expose-port-forwarding-in-fip ext-gw-mode
    external-net extra_dhcp_opt extraroute extraroute-atomic filter-validation fip-port-details
    floating-ip-port-forwarding floating-ip-port-forwarding-description
    floating-ip-port-forwarding-port-ranges ip-substring-filtering ip_allocation l2_adjacency l3-ha
    l3_agent_scheduler metering metering_source_and_destination_fields multi-provider net-mtu
    net-mtu-writable network_availability_zone pagination port-mac-address-regenerate port-security
    port-security-groups-filtering project-id provider qinq qos qos-bw-limit-direction
    qos-bw-minimum-ingress qos-default qos-fip qos-gateway-ip qos-port-network-policy qos-pps
    qos-pps-minimum quota-check-limit quota_details quotas rbac-address-group rbac-address-scope
    rbac-policies rbac-security-groups rbac-subnetpool revision-if-match router
    router_availability_zone security-group security-groups-normalized-cidr
    security-groups-remote-address-group segment sorting standard-attr-description
    standard-attr-revisions standard-attr-tag standard-attr-timestamp stateful-security-group
    subnet-dns-publish-fixed-ip subnet-external-network subnet-service-types subnet_allocation
    tag-ports-during-bulk-creation trunk trunk-details uplink-status-propagation vlan-transparent
"""
_NOT_IN_THE_LAB = (
    "flow_classifier fwaas_v2 l2-gateway l2-gateway-connection sfc taas vpn-endpoint-groups vpnaas"
)
_ALIASES = (_EXTENSIONS + _NOT_IN_THE_LAB).split()


def _offered(request: Request) -> list[str]:
    missing = missing_aliases(request)
    return [alias for alias in request.world.copied("extensions", _ALIASES) if alias not in missing]


def _extension(alias: str) -> Json:
    updated = "2012-07-20T10:00:00-00:00"
    return {"alias": alias, "name": alias, "description": "", "updated": updated, "links": []}


@service.route("GET", "/", public=True)
def list_versions(request: Request) -> Json:
    links = [{"rel": "self", "href": f"{request.root}/v2.0/"}]
    return {"versions": [{"id": "v2.0", "status": "CURRENT", "links": links}]}


@service.route("GET", "/v2.0")
def list_resources(request: Request) -> Json:
    return {
        "resources": [
            {
                "name": name,
                "collection": f"{name}s",
                "links": [{"rel": "self", "href": f"{request.root}/v2.0/{name}s"}],
            }
            for name in ("network", "subnet", "port", "subnetpool")
        ]
    }


@service.route("GET", "/v2.0/extensions")
def list_extensions(request: Request) -> Json:
    return {"extensions": [_extension(alias) for alias in _offered(request)]}


@service.route("GET", "/v2.0/extensions/{alias}")
def show_extension(request: Request, alias: str) -> Json:
    if alias not in _offered(request):
        message = f"Extension with alias {alias} does not exist"
        raise Refusal(404, {"message": message, "code": "404 Not Found", "title": "Not Found"})
    return {"extension": _extension(alias)}


@service.route("GET", "/v2.0/availability_zones")
def list_zones(request: Request) -> Json:
    return {"availability_zones": []}


@service.route("GET", "/v2.0/agents")
@service.route("GET", "/v2.0/networks/{id}/dhcp-agents")
@service.route("GET", "/v2.0/routers/{id}/l3-agents")
def list_agents(request: Request, id: str = "") -> Json:
    return {"agents": []}


@service.route("POST", "/v2.0/agents/{id}/dhcp-networks")
@service.route("POST", "/v2.0/agents/{id}/l3-routers")
def schedule_on_agent(request: Request, id: str) -> None:
    raise error(404, "AgentNotFound", f"Agent {id} could not be found.")


@service.route("GET", "/v2.0/auto-allocated-topology/{project_id}")
def allocate_topology(request: Request, project_id: str) -> None:
    """The lab has no default external network or subnet pool to build a topology from."""
    message = "Deployment error: No default router:external network."
    raise error(409, "AutoAllocationFailure", message)
