"""AWS::ElasticLoadBalancing::LoadBalancer: a load balancer with a pool for each listener."""

import re
from collections.abc import Iterable, Mapping, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Ambiguous
from stoker.model.facts import Need, Peer, Peers
from stoker.model.instance import Instance
from stoker.model.resource import Context, Harm
from stoker.model.values import Properties, Value, is_known
from stoker.resources.neutron.api import NETWORKS, current_subnets
from stoker.resources.octavia import api, registration
from stoker.resources.octavia.balancer import needs_of_vip
from stoker.resources.octavia.composite import (
    Component,
    CompositeType,
    address_of,
    id_of,
    read_component,
)
from stoker.resources.octavia.pool import for_monitor
from stoker.resources.ordering import entries
from stoker.resources.rest import gone_error

_TARGET = re.compile(r"(?P<kind>TCP|SSL|HTTPS?):(?P<port>\d+)(?P<path>/\S*)?", re.IGNORECASE)
_WITHOUT_EFFECT = (
    "AvailabilityZones",
    "AppCookieStickinessPolicy",
    "LBCookieStickinessPolicy",
    "SecurityGroups",
)
_MOST_RETRIES = 10


def _first_subnet(properties: Properties) -> Value:
    subnets = properties["Subnets"]
    return next(iter(subnets), None) if isinstance(subnets, list) else None


class ElasticLoadBalancer(CompositeType):
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}
    balancer_component = ""

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        for name in _WITHOUT_EFFECT:
            if properties[name]:
                yield PropertyIssue(f"{name} has no effect on Octavia", name, severity="warning")
        for name in ("SSLCertificateId", "PolicyNames"):
            if any(listener.get(name) for listener in entries(properties["Listeners"])):
                yield PropertyIssue(
                    f"{name} has no effect on Octavia", "Listeners", severity="warning"
                )
        if isinstance(subnets := properties["Subnets"], list) and len(subnets) > 1:
            message = "the load balancer has one address, on the first of its Subnets"
            yield PropertyIssue(message, "Subnets", severity="warning")
        if (check := properties["HealthCheck"]) and is_known(check):
            if not _TARGET.fullmatch(check["Target"]):
                advice = "Write it like TCP:22 or HTTP:80/health."
                yield PropertyIssue(
                    f"the Target {check['Target']!r} is not valid", "HealthCheck", advice
                )
            if check["Interval"] < check["Timeout"]:
                yield PropertyIssue(
                    "the Interval must not be shorter than the Timeout", "HealthCheck"
                )

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return needs_of_vip(_first_subnet(properties), peers)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return None if other.kind.endswith("Subnet") else properties

    def reference(self, instance: Instance) -> Value:
        return instance.name

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        pools, servers = len(entries(ctx.properties["Listeners"])), ctx.properties["Instances"]
        counts = {
            "loadbalancer": 1,
            "listener": pools,
            "pool": pools,
            "healthmonitor": pools if ctx.properties["HealthCheck"] else 0,
            "member": pools * len(entries(servers)),
        }
        return {(api.OCTAVIA, name): count for name, count in counts.items()}

    async def layout(self, ctx: Context) -> dict[str, Component]:
        subnet = ctx.data.get("subnet") or await self._choose_subnet(ctx)
        ctx.data["subnet"] = subnet
        named = {"name": ctx.generated_name}
        layout = {"": Component(api.BALANCERS, "Listeners", named | {"vip_subnet_id": subnet})}
        addresses = {
            id: await address_of(ctx, id, subnet) for id in ctx.properties["Instances"] or ()
        }
        monitor, checked_port = self._monitor(ctx.properties["HealthCheck"])
        for listener in ctx.properties["Listeners"]:
            port, shared = listener["LoadBalancerPort"], named | {"protocol": listener["Protocol"]}
            front = shared | {"loadbalancer_id": id_of(ctx, ""), "protocol_port": port}
            back = {"listener_id": id_of(ctx, f"listener-{port}"), "lb_algorithm": "ROUND_ROBIN"}
            pool = id_of(ctx, f"pool-{port}")
            layout[f"listener-{port}"] = Component(api.LISTENERS, "Instances", front)
            layout[f"pool-{port}"] = Component(api.POOLS, "Instances", shared | back)
            if monitor:
                fields = monitor | {"pool_id": pool}
                layout[f"monitor-{port}"] = Component(api.MONITORS, "Instances", fields)
            ports = {"protocol_port": listener["InstancePort"], "monitor_port": checked_port}
            for id, address in addresses.items():
                member = Component(api.members_of(pool), "Instances", address | ports)
                layout[f"member-{port}-{id}"] = member
        return layout

    async def observe(self, ctx: Context) -> Properties:
        ports = [listener["LoadBalancerPort"] for listener in ctx.properties["Listeners"] or ()]
        return {
            "Instances": [
                id
                for id in ctx.properties["Instances"] or ()
                if all([await read_component(ctx, f"member-{port}-{id}") for port in ports])
            ]
        }

    async def converge(self, ctx: Context, changed: Set[str]) -> None:
        await super().converge(ctx, changed)
        _, checked_port = self._monitor(ctx.properties["HealthCheck"])
        pools = {
            id_of(ctx, f"pool-{listener['LoadBalancerPort']}"): {
                "protocol_port": int(listener["InstancePort"]),
                "monitor_port": checked_port,
            }
            for listener in ctx.properties["Listeners"]
        }
        await registration.publish_pools(ctx, ctx.name, id_of(ctx, ""), ctx.data["subnet"], pools)

    async def delete(self, ctx: Context) -> None:
        await super().delete(ctx)
        registration.unpublish_pools(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name not in ("DNSName", "show"):
            return ""
        if (found := await ctx.cloud.get(api.BALANCERS, id_of(ctx, ""))) is None:
            raise gone_error(f"load balancer {ctx.physical_id}")
        return found if name == "show" else found["vip_address"]

    def _monitor(self, check: Json | None) -> tuple[Json | None, int | None]:
        """A monitor's fields, and the port that it is to check."""
        target = _TARGET.fullmatch(check["Target"]) if check else None
        if check is None or target is None:
            return None, None
        kind = target["kind"].upper().replace("SSL", "TLS-HELLO")
        fields = {
            "type": kind,
            "url_path": target["path"],
            "delay": check["Interval"],
            "timeout": check["Timeout"],
            "max_retries": min(check["HealthyThreshold"], _MOST_RETRIES),
            "max_retries_down": min(check["UnhealthyThreshold"], _MOST_RETRIES),
        }
        return for_monitor(kind, fields), int(target["port"])

    async def _choose_subnet(self, ctx: Context) -> str:
        """The given subnet, or else the first instance's, or else Nova's default for a server."""
        if subnet := _first_subnet(ctx.properties):
            return str(subnet)
        if servers := ctx.properties["Instances"]:
            return str((await address_of(ctx, servers[0], None))["subnet_id"])
        networks = [
            network
            for network in await ctx.cloud.list(NETWORKS)
            if network["subnets"]
            and (network["shared"] or network["project_id"] == ctx.cloud.project_id)
        ]
        if len(networks) != 1:
            raise Ambiguous(
                f"the project has {len(networks)} networks that the load balancer could be on",
                hint="Name a subnet in Subnets.",
            )
        subnets = await current_subnets(ctx.cloud, networks[0]["id"])
        return str(min(subnets, key=lambda each: each["ip_version"])["id"])
