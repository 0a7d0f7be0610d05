"""Stops Nova from deleting a port resource together with an imported server.

Nova deletes the ports that it created when it detaches them, or deletes their server. An import
makes such a port a resource, so that its addresses outlast the server.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import CloudError, Gone, Unsure
from stoker.model.resource import Context
from stoker.model.values import is_known
from stoker.resources.neutron import api as neutron
from stoker.resources.nova.server_nics import nics

MADE_BY_NOVA = "nova_ports"
"""The key, in a server's private data, of the IDs of the ports that Nova may have created."""

_UNOWNED = {"device_id": "", "device_owner": ""}


@asynccontextmanager
async def keeping(ctx: Context) -> AsyncIterator[None]:
    """Delete the server in this block. Nova finds the ports to delete by their `device_id`."""
    hidden: list[Json] = []
    try:
        for id in filter(ctx.peer, ctx.data.get(MADE_BY_NOVA, ())):
            port = await ctx.cloud.get(neutron.PORTS, id)
            if port and port["device_id"] == ctx.physical_id:
                await neutron.put(ctx.cloud, neutron.PORTS, id, _UNOWNED)
                hidden.append(port)
        yield
    except CloudError as error:
        # The server stays, and Nova would forget a port that does not name the server.
        for port in () if isinstance(error, Unsure) else hidden:
            with suppress(Gone):
                owner = {field: port[field] for field in _UNOWNED}
                await neutron.put(ctx.cloud, neutron.PORTS, port["id"], owner)
        raise


def detach_issues(ctx: Context) -> Iterator[PropertyIssue]:
    if not is_known(ctx.properties["networks"]):
        return
    before, after = ([nic.get("port") for nic in nics(p)] for p in (ctx.before, ctx.properties))
    for id in ctx.data.get(MADE_BY_NOVA, ()):
        if id in before and id not in after and (port := ctx.peer(id)):
            message = f"Nova created {port.path}, and deletes that port when it is detached"
            advice = "if the template keeps the port, the next `up` creates it with a new address"
            yield PropertyIssue(message, "networks", advice, "warning")
