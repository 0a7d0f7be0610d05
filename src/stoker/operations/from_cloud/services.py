"""Refines the drafts of load balancers, DNS zones and containers."""

from collections import Counter

from stoker.operations.from_cloud.draft import Address, Call, Draft, Drafts, Parameter
from stoker.operations.from_cloud.names import slug
from stoker.resources.designate.zone import RECORD_SET, STOCK_TTL
from stoker.resources.octavia.balancer import RECORDED
from stoker.resources.swift import api as swift

_CONTAINER_SETTINGS = {
    "x-container-meta-temp-url-key": "its temporary URL key",
    "x-container-meta-temp-url-key-2": "its second temporary URL key",
    "x-container-sync-to": "its synchronisation",
    "x-history-location": "its object versioning",
    "x-versions-location": "its object versioning",
    "x-versions-enabled": "its object versioning",
}


async def refine(drafts: Drafts) -> None:
    for draft in drafts.of("load balancer"):
        _balancer(drafts, draft)
    for draft in drafts.of("listener"):
        _listener(draft)
    for draft in drafts.of("member"):
        _member(drafts, draft)
    policies = Counter(p.body["listener_id"] for p in drafts.project.inventory.of("L7 policy"))
    for draft in drafts.of("L7 policy"):
        if policies[draft.item.body["listener_id"]] == 1:
            draft.drop("position")
    for draft in drafts.of("zone"):
        _zone(draft)
    for draft in drafts.of(RECORD_SET):
        _record_set(drafts, draft)
    for draft in drafts.of("container"):
        headers = await swift.headers_of(drafts.cloud, draft.item.id) or {}
        draft.lacks += sorted({text for key, text in _CONTAINER_SETTINGS.items() if key in headers})


def _balancer(drafts: Drafts, draft: Draft) -> None:
    body = draft.item.body
    draft.data |= {name: body[name] for name in RECORDED}
    draft.drop("vip_address")
    # Octavia does not say which provider is the default.
    provider = Parameter("load_balancer_provider", "An Octavia provider", body["provider"])
    draft.properties["provider"] = provider
    if port := drafts.get("port", body["vip_port_id"]):
        draft.depends_on.append(port.item)
        draft.lacks.append("its use of an existing port")


def _listener(draft: Draft) -> None:
    def certificate(url: str) -> Parameter:
        return Parameter("certificate", "The URL of a certificate in Barbican", url)

    properties = draft.properties
    properties.get("allowed_cidrs", []).sort()
    if url := properties.get("default_tls_container_ref"):
        properties["default_tls_container_ref"] = certificate(url)
    if urls := properties.get("sni_container_refs"):
        properties["sni_container_refs"] = [certificate(url) for url in sorted(urls)]


def _member(drafts: Drafts, draft: Draft) -> None:
    subnet = drafts.project.get("subnet", draft.properties.get("subnet"))
    for name in draft.properties.keys() & {"address", "monitor_address"}:
        network = subnet.body["network_id"] if subnet else None
        draft.properties[name] = Address(draft.properties[name], network)


def _zone(draft: Draft) -> None:
    """A cloud has only one zone of a name, so a copy needs another name."""
    zone = draft.item
    name = f"{slug(zone.name)}_name" if zone.name[0].isalpha() else "zone_name"
    draft.properties["name"] = Parameter(name, "The name of a DNS zone", zone.name)
    if zone.body["type"] == "SECONDARY":
        draft.drop("email", "ttl")
    elif zone.body["ttl"] == STOCK_TTL:
        draft.drop("ttl")


def _record_set(drafts: Drafts, draft: Draft) -> None:
    properties = draft.properties
    records = sorted(properties["records"])
    properties["records"] = [*map(Address, records)] if properties["type"][0] == "A" else records
    if zone := drafts.get("zone", properties["zone"]):
        label, suffix = draft.item.name.removesuffix(zone.item.name), zone.properties["name"]
        properties["name"] = Call(list_join=[".", [label[:-1], suffix]]) if label else suffix
