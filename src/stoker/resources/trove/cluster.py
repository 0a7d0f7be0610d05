"""OS::Trove::Cluster."""

from collections.abc import Iterable

from stoker.model.cloud import Cloud, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import ResourceFailed
from stoker.model.facts import Need, Peers
from stoker.model.resource import Context, Harm, Health
from stoker.model.values import Properties, Value
from stoker.resources.named import NamedType
from stoker.resources.ordering import entries
from stoker.resources.trove import api


async def _member(cloud: Cloud, given: Json) -> Json:
    body = {
        "flavorRef": given["flavor"],
        "volume": {"size": given["volume_size"]},
        "nics": await api.nics(cloud, given["networks"] or []),
        "availability_zone": given["availability_zone"],
    }
    return {name: value for name, value in body.items() if value}


def _failures(cluster: Json) -> list[str]:
    return [instance["id"] for instance in cluster["instances"] if api.is_down(instance)]


class Cluster(NamedType):
    collection = api.CLUSTERS
    makes_unrecorded_ports = True
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS, Harm.DATA_LOSS}
    lingers = True

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        for member in entries(properties["instances"]):
            yield from api.network_issues(member.get("networks"), "instances")

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        for member in entries(properties["instances"]):
            yield from api.network_needs(entries(member.get("networks")), peers)

    async def create_body(self, ctx: Context) -> Json:
        properties = ctx.properties
        return {
            "name": properties["name"],
            "datastore": api.datastore(properties),
            "instances": [await _member(ctx.cloud, member) for member in properties["instances"]],
        }

    def is_usable(self, found: Json) -> bool:
        if failures := _failures(found):
            raise ResourceFailed(f"instance {failures[0]} of cluster {found['id']} has failed")
        ready = all(instance.get("status") in api.READY for instance in found["instances"])
        return ready and found["task"]["name"] == "NONE"

    async def health(self, ctx: Context) -> Health:
        if (found := await self.read(ctx)) is None:
            return Health.MISSING
        return Health.BROKEN if _failures(found) else Health.HEALTHY

    async def attribute(self, ctx: Context, name: str) -> Value:
        value = await super().attribute(ctx, name)
        return [instance["id"] for instance in value] if name == "instances" else value
