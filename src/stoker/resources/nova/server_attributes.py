"""A server's addresses and consoles.

Addresses are read from Neutron, since Nova's copy of them lags behind every change.
"""

import asyncio
from collections.abc import Iterable, Sequence

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Forbidden, Invalid
from stoker.resources.neutron import api as neutron
from stoker.resources.nova import api

_CONSOLES = {"novnc": "vnc", "spice-html5": "spice", "serial": "serial"}
_RETIRED_CONSOLES = ("xvpvnc", "rdp-html5")


def fixed_addresses(ports: Iterable[Json]) -> list[str]:
    return [
        address
        for port in ports
        for address in sorted(
            (fixed_ip["ip_address"] for fixed_ip in port["fixed_ips"]), key=_version
        )
    ]


async def floating_addresses(cloud: Cloud, ports: Sequence[Json]) -> list[Json]:
    """Each port has its own query, which a plan combines with those of other servers."""
    queries = (neutron.having(cloud, neutron.FLOATING_IPS, port_id=port["id"]) for port in ports)
    return [floating_ip for listed in await asyncio.gather(*queries) for floating_ip in listed]


async def addresses(cloud: Cloud, ports: Sequence[Json], *, in_full: bool) -> dict[str, list[Json]]:
    """The addresses, keyed by both network name and network ID.

    A port's fixed addresses come first.
    """
    subnet_ids = {
        fixed_ip["subnet_id"] for port in ports for fixed_ip in port["fixed_ips"] if in_full
    }
    floating, networks, subnets = await asyncio.gather(
        floating_addresses(cloud, ports),
        _by_id(cloud, neutron.NETWORKS, {port["network_id"] for port in ports}),
        _by_id(cloud, neutron.SUBNETS, subnet_ids),
    )
    found: dict[str, list[Json]] = {}
    for port in ports:
        network = networks.get(port["network_id"], {})
        on = [
            subnets[fixed_ip["subnet_id"]]
            for fixed_ip in port["fixed_ips"]
            if fixed_ip["subnet_id"] in subnets
        ]
        where = {"port": port["id"], "subnets": on, "network": network}
        held = [_entry(port, address, "fixed") | where for address in fixed_addresses([port])]
        held += [
            _entry(port, floating_ip["floating_ip_address"], "floating") | {"port": None}
            for floating_ip in floating
            if floating_ip["port_id"] == port["id"]
        ]
        for key in dict.fromkeys(filter(None, [network.get("name"), port["network_id"]])):
            found.setdefault(key, []).extend(held)
    return found


async def console_urls(cloud: Cloud, id: str) -> dict[str, str]:
    """As in Heat, an unavailable console has the reason in place of its URL."""
    urls = {kind: f"Unavailable console type {kind}." for kind in (*_CONSOLES, *_RETIRED_CONSOLES)}
    for kind, protocol in _CONSOLES.items():
        try:
            reply = await cloud.request(
                api.COMPUTE,
                "POST",
                f"/servers/{id}/remote-consoles",
                json={"remote_console": {"protocol": protocol, "type": kind}},
                microversion="2.8",
                repeatable=True,
            )
        except (Invalid, Forbidden):
            continue
        urls[kind] = reply.json["remote_console"]["url"]
    return urls


def _version(address: str) -> int:
    return 6 if ":" in address else 4


def _entry(port: Json, address: str, kind: str) -> Json:
    return {
        "addr": address,
        "version": _version(address),
        "OS-EXT-IPS:type": kind,
        "OS-EXT-IPS-MAC:mac_addr": port["mac_address"],
    }


async def _by_id(cloud: Cloud, collection: Collection, ids: set[str]) -> dict[str, Json]:
    if not ids:
        return {}
    found = await cloud.select(collection, {"id": sorted(ids)}, lambda each: each["id"] in ids)
    return {each["id"]: each for each in found}
