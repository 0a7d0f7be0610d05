"""Times `fleet` on the sandbox with realistic delays, on a virtual clock that ignores CPU time.

The critical path is measured without Stoker. A minimal client creates the longest chain of objects
for one server. Its sign-in is not timed, it looks nothing up, and it sees each change immediately.
"""

import asyncio
import json

from benchmarks import workloads
from stoker.model.clock import now, run_virtual
from stoker.sandbox import Sandbox
from stoker.stacks import Source, Stacks
from tests.api.service import sign_in_body


def critical_path():
    return run_virtual(_longest_chain())


def create_fleet(size):
    """Return the elapsed virtual seconds, and the request log."""
    return run_virtual(_create(size))


async def _create(size):
    sandbox = Sandbox(clock=now, seed=1, delays="realistic")
    async with Stacks("sqlite://", sandbox=sandbox) as stacks:
        started = now()
        outcome = await stacks.up("bench", Source("main.yaml", workloads.build(f"fleet:{size}")))
        if not outcome.ok:
            raise RuntimeError(outcome.reason)
        return now() - started, sandbox.requests


async def _longest_chain():
    sandbox = Sandbox(clock=now, seed=1, delays="realistic")
    auth = sandbox.credentials()["auth"]
    sign_in = json.dumps(sign_in_body(auth)).encode()
    headers = {"content-type": "application/json"}
    _, reply, _ = await sandbox.send("POST", f"{auth['auth_url']}/auth/tokens", headers, sign_in)
    headers["x-auth-token"] = {k.lower(): v for k, v in reply.items()}["x-subject-token"]
    origin = auth["auth_url"].removesuffix("/identity/v3")

    async def post(path, key, **fields):
        body = json.dumps({key: fields}).encode()
        status, _, content = await sandbox.send("POST", origin + path, headers, body)
        if status >= 400:
            raise RuntimeError(content)
        return json.loads(content)[key]["id"]

    async def until(service, path, key, status):
        while sandbox.call(service, "GET", path)[key]["status"] != status:
            await asyncio.sleep(0.01)

    boot = {"imageRef": sandbox.assume("image", "cirros"), "name": "one"}
    boot["flavorRef"] = sandbox.assume("flavor", "m1.tiny")
    volume = sandbox.call("block-storage", "POST", "/v3/volumes", {"volume": {"size": 1}})
    volume = volume["volume"]["id"]

    started = now()
    network = await post("/network/v2.0/networks", "network")
    await post(
        "/network/v2.0/subnets", "subnet", network_id=network, cidr="10.77.0.0/20", ip_version=4
    )
    port = await post("/network/v2.0/ports", "port", network_id=network)
    server = await post("/compute/v2.1/servers", "server", networks=[{"port": port}], **boot)
    await until("compute", f"/v2.1/servers/{server}", "server", "ACTIVE")
    attachments = f"/compute/v2.1/servers/{server}/os-volume_attachments"
    await post(attachments, "volumeAttachment", volumeId=volume)
    await until("block-storage", f"/v3/volumes/{volume}", "volume", "in-use")
    return now() - started
