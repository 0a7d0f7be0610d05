"""Quality of service: policies and their rules."""

from collections.abc import Iterable
from dataclasses import replace

from stoker.model.cloud import Collection
from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.neutron import api, blockers
from stoker.resources.neutron.base import NeutronType


class Policy(NeutronType):
    collection = api.QOS_POLICIES
    extension = "qos"
    resets = {"description": ""}
    named_as = ("qos_policy", "name")

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        found = []
        for kind, among in (
            ("network", api.NETWORKS),
            ("port", api.PORTS),
            ("floating IP", api.FLOATING_IPS),
        ):
            # Some Neutron versions refuse a filter on the policy, so filter here.
            for user in await ctx.cloud.list(among, {"project_id": ctx.cloud.project_id}):
                if user.get("qos_policy_id") == ctx.physical_id:
                    option = "set --no-qos-policy" if kind == "network" else "unset --qos-policy"
                    command = f"openstack {kind.lower()} {option} {user['id']}"
                    found.append(replace(blockers.named(kind, user), command=command))
        return found


class PolicyRule(NeutronType):
    """A policy has at most one rule of each kind for each direction."""

    extension = "qos"
    unsent = {"policy"}
    name_field = None
    natural_key = ("direction",)

    def where(self, ctx: Context) -> Collection:
        return replace(self.collection, path=self.collection.path.format(ctx.properties["policy"]))

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim(self.noun, properties["policy"], properties.get("direction"))]


def _rules(kind: str) -> Collection:
    return api.collection(f"/qos/policies/{{}}/{kind}_rules", f"{kind}_rule")


class BandwidthLimitRule(PolicyRule):
    collection = _rules("bandwidth_limit")


class DscpMarkingRule(PolicyRule):
    collection = _rules("dscp_marking")
    natural_key = ("dscp_mark",)


class MinimumBandwidthRule(PolicyRule):
    collection = _rules("minimum_bandwidth")


class MinimumPacketRateRule(PolicyRule):
    collection = _rules("minimum_packet_rate")
    extension = "qos-pps-minimum"
