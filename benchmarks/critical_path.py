"""Times `fleet` on the sandbox with realistic delays, on a virtual clock that ignores CPU time.

The critical paths are measured without Stoker. A minimal client sends the longest chain of requests
for one server. Its sign-in is not timed, it looks nothing up, and it sees each change immediately.
Each of Stoker's steps starts with a new connection, as a command does.
"""

import asyncio
import json
import math
import tempfile
from contextlib import contextmanager

from benchmarks import workloads
from stoker.model.clock import now, run_virtual
from stoker.sandbox import Sandbox
from stoker.stacks import Source, Stacks
from tests.api.service import sign_in_body

NEW_IMAGE = "cirros-next"


def critical_paths(size):
    """Return the virtual seconds of each step. A rolling update takes one rebuild per batch."""
    create, rebuild, delete = run_virtual(_longest_chains())
    batches = math.ceil(size / math.ceil(size / workloads.BATCHES))
    return {"create": create, "rolling update": batches * rebuild, "delete": delete}


def create_and_delete(size):
    """Return the virtual seconds and the request log of each step."""
    source = Source("main.yaml", workloads.build(f"fleet:{size}"))
    steps = {
        "create": lambda stacks: stacks.up("bench", source),
        "delete": lambda stacks: stacks.down("bench"),
    }
    return run_virtual(_time_steps(steps))


def rolling_update(size):
    """As `create_and_delete`, for a new image in a group of the same resources."""
    files = workloads.build(f"rolling:{size}")
    changed = Source("main.yaml", files, [], {"image": NEW_IMAGE})
    steps = {
        "create group": lambda stacks: stacks.up("bench", Source("main.yaml", files)),
        "rolling update": lambda stacks: stacks.up("bench", changed, allow_data_loss=True),
    }
    return run_virtual(_time_steps(steps))


def _new_sandbox():
    sandbox = Sandbox(clock=now, seed=1, delays="realistic")
    sandbox.assume("image", NEW_IMAGE)
    return sandbox


async def _time_steps(steps):
    sandbox, runs = _new_sandbox(), {}
    with tempfile.TemporaryDirectory() as folder:
        for name, step in steps.items():
            async with Stacks(f"sqlite:///{folder}/state.db", sandbox=sandbox) as stacks:
                sandbox.requests.clear()
                started = now()
                outcome = await step(stacks)
                if not outcome.ok:
                    raise RuntimeError(outcome.reason)
                runs[name] = now() - started, list(sandbox.requests)
    return runs


class _MinimalClient:
    def __init__(self, sandbox):
        self._sandbox = sandbox
        self._auth = sandbox.credentials()["auth"]
        self._headers = {"content-type": "application/json"}

    async def sign_in(self):
        url, body = f"{self._auth['auth_url']}/auth/tokens", json.dumps(sign_in_body(self._auth))
        _, reply, _ = await self._sandbox.send("POST", url, self._headers, body.encode())
        self._headers["x-auth-token"] = {k.lower(): v for k, v in reply.items()}["x-subject-token"]

    async def send(self, method, path, body=None):
        url = self._auth["auth_url"].removesuffix("/identity/v3") + path
        data = body and json.dumps(body).encode()
        status, _, content = await self._sandbox.send(method, url, self._headers, data)
        if status >= 400:
            raise RuntimeError(content)
        return content

    async def post(self, path, key, **fields):
        return json.loads(await self.send("POST", path, {key: fields}))[key]["id"]

    async def until(self, service, collection, statuses):
        """Wait until the collection's objects have these statuses. Reading takes no time."""
        key = collection.rpartition("/")[2]
        while True:
            listed = self._sandbox.call(service, "GET", f"{collection}/detail")[key]
            if [item["status"] for item in listed] == statuses:
                return
            await asyncio.sleep(0.01)


async def _longest_chains():
    sandbox, seconds = _new_sandbox(), []
    client = _MinimalClient(sandbox)
    await client.sign_in()
    neutron, nova = "/network/v2.0", "/compute/v2.1"
    servers, volumes = ("compute", "/v2.1/servers"), ("block-storage", "/v3/volumes")

    @contextmanager
    def timed():
        started = now()
        yield
        seconds.append(now() - started)

    boot = {"imageRef": sandbox.assume("image", "cirros"), "name": "one"}
    boot["flavorRef"] = sandbox.assume("flavor", "m1.tiny")
    volume = sandbox.call("block-storage", "POST", "/v3/volumes", {"volume": {"size": 1}})
    volume = volume["volume"]["id"]

    with timed():
        network = await client.post(f"{neutron}/networks", "network")
        subnet = await client.post(
            f"{neutron}/subnets", "subnet", network_id=network, cidr="10.77.0.0/20", ip_version=4
        )
        port = await client.post(f"{neutron}/ports", "port", network_id=network)
        server = await client.post(f"{nova}/servers", "server", networks=[{"port": port}], **boot)
        await client.until(*servers, ["ACTIVE"])
        attachments = f"{nova}/servers/{server}/os-volume_attachments"
        await client.post(attachments, "volumeAttachment", volumeId=volume)
        await client.until(*volumes, ["in-use"])

    with timed():
        rebuild = {"rebuild": {"imageRef": sandbox.assume("image", NEW_IMAGE)}}
        await client.send("POST", f"{nova}/servers/{server}/action", rebuild)
        await client.until(*servers, ["ACTIVE"])

    # The router interface is left out, because Neutron would let it go while the server is deleted.
    with timed():
        await client.send("DELETE", f"{attachments}/{volume}")
        await client.until(*volumes, ["available"])
        await client.send("DELETE", f"{nova}/servers/{server}")
        await client.until(*servers, [])
        for path in (f"ports/{port}", f"subnets/{subnet}", f"networks/{network}"):
            await client.send("DELETE", f"{neutron}/{path}")
    return seconds
