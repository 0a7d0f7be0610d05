"""The effects of load balancers, in Octavia's types and in those that are built on Octavia."""

from stoker.model.cloud import Json
from stoker.model.values import Value
from stoker.preview.prediction.draft import Draft, Effect, NotKnown, Resource, put_fields, store
from stoker.preview.prediction.places import first_address
from stoker.preview.reach.addresses import STAND_IN
from stoker.resources.octavia.registration import BALANCERS

_BALANCER = ("vip_subnet", "vip_address", "provider", "admin_state_up")
_LISTENER = (
    *("loadbalancer", "default_pool", "protocol", "protocol_port"),
    *("allowed_cidrs", "admin_state_up"),
)
_POOL = ("listener", "loadbalancer", "admin_state_up")
_MEMBER = ("pool", "pool_id", "address", "protocol_port", "subnet", "weight", "admin_state_up")
_POLICY = ("listener", "redirect_pool", "admin_state_up")


def _add_balancer(draft: Draft, resource: Resource, fields: Json) -> None:
    subnet = draft.get("subnet", fields["vip_subnet_id"])
    chosen = {
        "vip_network_id": subnet["network_id"],
        "vip_port_id": resource.part("VIP port"),
        "vip_address": fields.get("vip_address") or resource.part("VIP"),
        "listeners": [],
    }
    draft.get("network", subnet["network_id"])
    draft.add("load balancer", resource, fields | chosen)


def _put_balancer(draft: Draft, resource: Resource) -> None:
    fields = put_fields(draft, resource, _BALANCER, {})
    if resource.instance:
        draft.patch("load balancer", resource.id, fields)
    else:
        _add_balancer(draft, resource, fields)


def _remove_balancer(draft: Draft, id: str) -> None:
    if balancer := draft.project.get("load balancer", id):
        draft.remove("port", balancer["vip_port_id"])
        draft.remove("load balancer", id)


def _add_listener(draft: Draft, resource: Resource, fields: Json) -> None:
    balancer = draft.get("load balancer", fields["loadbalancer_id"])
    others = [entry for entry in balancer["listeners"] if entry["id"] != fields["id"]]
    draft.add("listener", resource, fields)
    draft.patch("load balancer", balancer["id"], {"listeners": [*others, {"id": fields["id"]}]})


def _put_listener(draft: Draft, resource: Resource) -> None:
    fields = put_fields(draft, resource, _LISTENER, {"allowed_cidrs": [], "default_pool_id": None})
    if resource.instance:
        draft.patch("listener", resource.id, fields)
        return
    if not fields.get("loadbalancer_id"):
        pool = draft.get("pool", fields["default_pool_id"])
        fields["loadbalancer_id"] = pool["loadbalancers"][0]["id"]
    _add_listener(draft, resource, fields)


def _put_pool(draft: Draft, resource: Resource) -> None:
    fields = put_fields(draft, resource, _POOL, {})
    if resource.instance is None:
        fields["loadbalancers"] = [{"id": resource["loadbalancer"]}]
        if resource["listener"]:
            draft.patch("listener", resource["listener"], {"default_pool_id": resource.id})
    store(draft, resource, "pool", fields)


def _put_member(draft: Draft, resource: Resource) -> None:
    pool = draft.get("pool", resource["pool"] or resource["pool_id"])
    fields = put_fields(draft, resource, _MEMBER, {"weight": 1})
    store(draft, resource, "pool member", fields | {"pool_id": pool["id"]})


def _put_policy(draft: Draft, resource: Resource) -> None:
    draft.get("listener", resource["listener"])
    store(
        draft,
        resource,
        "L7 policy",
        put_fields(draft, resource, _POLICY, {"redirect_pool_id": None}),
    )


def _add_server(draft: Draft, resource: Resource, pool: str, server: str, port: Value) -> None:
    """Make a server a member, with its address on the load balancer's subnet if it has one."""
    balancer = draft.get("load balancer", draft.get("pool", pool)["loadbalancers"][0]["id"])
    at = first_address(draft, server, balancer["vip_subnet_id"])
    member = {"address": at["ip_address"], "subnet_id": at["subnet_id"], "protocol_port": int(port)}
    draft.add(
        "pool member", resource, member | {"id": f"{STAND_IN}{pool} {server}", "pool_id": pool}
    )


def _remove_parts(draft: Draft, resource: Resource) -> None:
    """A composite's members and listeners are removed, and an update adds them again."""
    for part in resource.instance.intents if resource.instance else ():
        if part.startswith(("member-", "listener")):
            draft.remove(
                "pool member" if part.startswith("member-") else "listener", resource.part(part)
            )


def _add_service(
    draft: Draft, resource: Resource, balancer: str, listener: Json, pool: Json
) -> None:
    draft.add("pool", resource, pool | {"loadbalancers": [{"id": balancer}]})
    links = {"loadbalancer_id": balancer, "default_pool_id": pool["id"]}
    _add_listener(draft, resource, listener | links)


def _put_pool_v1(draft: Draft, resource: Resource) -> None:
    vip, id = resource["vip"], resource.part("balancer")
    state = {"admin_state_up": vip.get("admin_state_up") is not False}
    if resource.instance is None:
        place = {
            "vip_subnet_id": vip.get("subnet") or resource["subnet"],
            "vip_address": vip.get("address"),
        }
        _add_balancer(draft, resource, place | {"id": id, "provider": resource["provider"]})
    draft.patch("load balancer", id, state)
    listener = {"id": resource.part("listener"), "protocol": resource["protocol"]}
    pool = {"id": resource.id, "admin_state_up": resource["admin_state_up"]}
    _add_service(draft, resource, id, listener | {"protocol_port": vip["protocol_port"]}, pool)


def _put_members_v1(draft: Draft, resource: Resource) -> None:
    for server in resource["members"] or ():
        _add_server(draft, resource, resource["pool_id"], server, resource["protocol_port"])


def _elastic_subnet(draft: Draft, resource: Resource) -> str:
    if subnets := resource["Subnets"]:
        return str(subnets[0])
    if servers := resource["Instances"]:
        return str(first_address(draft, servers[0])["subnet_id"])
    networks = draft.search("network", "project_id", draft.project.id)
    networks += draft.search("network", "shared", True)
    choices = {network["id"]: network["subnets"] for network in networks if network["subnets"]}
    if len(choices) != 1:
        raise NotKnown("its subnet is not known")
    subnets = [draft.get("subnet", id) for id in choices.popitem()[1]]
    return str(min(subnets, key=lambda subnet: subnet["ip_version"])["id"])


def _put_elastic(draft: Draft, resource: Resource) -> None:
    if resource.instance is None:
        _add_balancer(
            draft, resource, {"id": resource.id, "vip_subnet_id": _elastic_subnet(draft, resource)}
        )
    _remove_parts(draft, resource)
    for entry in resource["Listeners"]:
        port = entry["LoadBalancerPort"]
        listener = {"id": resource.part(f"listener-{port}"), "protocol": entry["Protocol"]}
        pool = {"id": resource.part(f"pool-{port}")}
        _add_service(draft, resource, resource.id, listener | {"protocol_port": int(port)}, pool)
        for server in resource["Instances"] or ():
            _add_server(draft, resource, pool["id"], server, entry["InstancePort"])


def register(draft: Draft, server: Resource) -> None:
    """Add a scaling group's instance to the load balancers that the group names."""
    for reference in draft.resolve(server.metadata.get(BALANCERS)) or ():
        sibling = "/".join([*server.path.split("/")[:-2], str(reference)])
        front = (
            draft.resources[sibling][0]
            if sibling in draft.resources
            else draft.by_id.get(reference)
        )
        if front is None:
            continue
        for entry in front["Listeners"] or ():
            pool = front.part(f"pool-{entry['LoadBalancerPort']}")
            _add_server(draft, server, pool, server.id, entry["InstancePort"])
        if pool_id := draft.resolve(front.properties.get("pool_id")):
            _add_server(draft, server, pool_id, server.id, front["protocol_port"])


def _balancer(properties: tuple[str, ...], put: Value, part: str | None = None) -> Effect:
    def remove(draft: Draft, resource: Resource) -> None:
        _remove_balancer(draft, resource.part(part) if part else resource.id)

    return Effect(properties, put, remove, "load balancer", part)


_OCTAVIA = {
    "LoadBalancer": _balancer(_BALANCER, _put_balancer),
    "Listener": Effect(_LISTENER, _put_listener, kind="listener"),
    "Pool": Effect(_POOL, _put_pool, kind="pool"),
    "PoolMember": Effect(_MEMBER, _put_member, kind="pool member"),
    "L7Policy": Effect(_POLICY, _put_policy, kind="L7 policy"),
}

EFFECTS = {
    **{f"OS::Octavia::{name}": effect for name, effect in _OCTAVIA.items()},
    **{f"OS::Neutron::LBaaS::{name}": effect for name, effect in _OCTAVIA.items()},
    "OS::Neutron::Pool": _balancer(
        ("vip", "subnet", "protocol", "provider", "admin_state_up"), _put_pool_v1, "balancer"
    ),
    "OS::Neutron::PoolMember": _OCTAVIA["PoolMember"],
    "OS::Neutron::LoadBalancer": Effect(
        ("pool_id", "protocol_port", "members"), _put_members_v1, _remove_parts
    ),
    "AWS::ElasticLoadBalancing::LoadBalancer": _balancer(
        ("Listeners", "Instances", "Subnets"), _put_elastic
    ),
}
