"""A stack's servers, with their current addresses, as the data of an Ansible inventory."""

import asyncio
import re
from collections.abc import Iterator
from ipaddress import ip_address
from itertools import accumulate, chain, count

from stoker.engine.session import Session
from stoker.model.instance import Instance, Phase
from stoker.model.masking import masking_errors, shown_id
from stoker.model.values import display
from stoker.operations.stack_info import Host
from stoker.operations.workspace import Workspace
from stoker.resources.neutron.port_operations import ports_of_device
from stoker.resources.nova import server_attributes
from stoker.resources.ordering import EC2_INSTANCE, SERVER

_ANSIBLES_GROUPS = ("all", "ungrouped")


async def hosts(workspace: Workspace, name: str) -> list[Host]:
    stack = workspace.find(name)
    async with workspace.reading(stack) as session:
        servers = sorted(filter(_is_server, session.inventory), key=lambda it: _in_order(it.path))
        with session.sharing_reads(), masking_errors(session.secrets):
            addresses = await asyncio.gather(*(_addresses(session, server) for server in servers))
    names = _Names()
    paths = [path for server in servers for path in _paths_to(server.path)]
    groups = {path: names.group(path) for path in dict.fromkeys(paths)}
    stack_group = names.group(stack.name)
    return [
        Host(
            names.host(f"{stack.name}/{server.path}"),
            [stack_group, *(groups[path] for path in _paths_to(server.path))],
            stack.name,
            server.path,
            shown_id(server) or "",
            session.scrub(display(server.properties.get("name")) or server.label),
            [address for address in found if address not in session.secrets],
        )
        for server, found in zip(servers, addresses, strict=True)
    ]


def _is_server(instance: Instance) -> bool:
    exists = instance.phase is Phase.CURRENT and bool(instance.physical_id)
    return exists and instance.kind in (SERVER, EC2_INSTANCE) and not instance.is_no_op


def _in_order(path: str) -> list[str]:
    """Member 2 comes before member 10."""
    return [part.zfill(10) if part.isdigit() else part for part in path.split("/")]


def _paths_to(path: str) -> Iterator[str]:
    return accumulate(path.split("/"), lambda parent, name: f"{parent}/{name}")


async def _addresses(session: Session, server: Instance) -> list[str]:
    """The likeliest to be reachable come first: floating, then public, then private."""
    cloud, order = session.cloud(server.region), server.data.get("order") or []
    ports = sorted(
        await ports_of_device(cloud, server.physical_id or ""),
        key=lambda port: (
            order.index(port["id"]) if port["id"] in order else len(order),
            port["id"],
        ),
    )
    floating = await server_attributes.floating_addresses(cloud, ports)
    fixed = map(ip_address, server_attributes.fixed_addresses(ports))
    ranked = sorted(fixed, key=lambda address: (not address.is_global, address.version))
    return [*(floating_ip["floating_ip_address"] for floating_ip in floating), *map(str, ranked)]


class _Names:
    """Ansible reads patterns, ranges and ports in names, so most punctuation is replaced."""

    def __init__(self) -> None:
        self._taken = set(_ANSIBLES_GROUPS)

    def group(self, path: str) -> str:
        return self._unique(re.sub(r"^(?=\d)|[^A-Za-z0-9_]", "_", path))

    def host(self, path: str) -> str:
        return self._unique(re.sub(r"[^A-Za-z0-9_.-]", "-", path))

    def _unique(self, wanted: str) -> str:
        candidates = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        name = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(name)
        return name
