"""OS::Octavia::Listener."""

from collections.abc import Iterable

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.values import Properties, Value
from stoker.resources.octavia import api
from stoker.resources.octavia.part import Part


class Listener(Part):
    collection = api.LISTENERS
    fields = {"loadbalancer": "loadbalancer_id", "default_pool": "default_pool_id"}
    resets = {"default_tls_container_ref": None, "sni_container_refs": [], "allowed_cidrs": []}
    quota = "listener"
    named_as = ("listener", "name")

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        protocol = properties["protocol"]
        if protocol == "TERMINATED_HTTPS" and properties["default_tls_container_ref"] is None:
            yield PropertyIssue("TERMINATED_HTTPS needs default_tls_container_ref", "protocol")
        if protocol == "PROXY":
            advice = "Use TCP here, and PROXY as the pool's protocol."
            yield PropertyIssue("Octavia refuses a PROXY listener", "protocol", advice, "warning")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        transport = "UDP" if properties["protocol"] == "UDP" else "TCP"
        yield Claim(f"{transport} port", properties["loadbalancer"], properties["protocol_port"])

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        if other.reference == properties["default_pool"]:
            return properties | {"default_pool": None}
        return super().let_go(properties, other)

    def encode(self, name: str, value: Value) -> Json:
        if name == "default_tls_container_ref":
            value = value or None
        elif isinstance(value, list):
            # An empty comma-delimited parameter arrives as one empty item.
            value = [item for item in value if item]
        return super().encode(name, value)
