"""Times `stoker sweep --project` and openstacksdk's `project_cleanup` on the lab.

    eval "$(tools/lab/lab env)"
    python -m benchmarks.teardown [--scale 10] [--runs 3] [--no-trunks]

Each run fills a new project with the same cluster. The clock starts once the tool has signed in.
"""

import argparse
import asyncio
import json
import logging
import os
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import openstack
import yaml

from stoker.cloud import connect
from stoker.stacks import Selection, Stacks
from tests.support.object_builder import Builder, own_project

_SETTLING_SECONDS = 10


class RequestMeter:
    """A refused request is a write that is answered with an error."""

    def __init__(self):
        self.requests = self.refused = 0

    def record(self, method, status):
        self.requests += 1
        self.refused += method not in ("GET", "HEAD") and status >= 400


async def with_stoker(entry, meter):
    async with await connect(entry) as cloud, Stacks("sqlite://", cloud=cloud) as stacks:
        send = cloud.transport.send

        async def metered(method, url, headers, body):
            reply = await send(method, url, headers, body)
            meter.record(method, reply[0])
            return reply

        cloud.transport.send = metered
        started = time.monotonic()
        await stacks.sweep(Selection(project=entry["name"]))
        return time.monotonic() - started


async def with_the_sdk(entry, meter):
    def clean_up():
        settings = {key: value for key, value in entry.items() if key != "name"}
        with openstack.connect(load_yaml_config=False, load_envvars=False, **settings) as cloud:
            cloud.authorize()
            cloud.session.session.hooks["response"].append(
                lambda reply, **_: meter.record(reply.request.method, reply.status_code)
            )
            started = time.monotonic()
            cloud.project_cleanup(dry_run=False, wait_timeout=1800)
            return time.monotonic() - started

    return await asyncio.to_thread(clean_up)


def all_but_stacks(project):
    """The project has no stacks, so counting and cleanup need not depend on Heat."""
    return Selection(project=project, skip_services=["orchestration"])


async def count_remaining(stacks, project):
    async with stacks.prepare_sweep(all_but_stacks(project)) as pending:
        assert not pending.plan.unread, pending.plan.unread
        return dict(Counter(item.kind for item in pending.plan.objects))


async def measure(tool, admin, scale, trunks):
    async with own_project(admin) as entry, Stacks("sqlite://", cloud=entry) as stacks:
        try:
            async with await connect(entry) as cloud:
                sizes = {"servers": 6 * scale, "balancers": 2 * scale, "objects": 2000 * scale}
                await Builder(cloud).cluster("bench-x7k2p", trunks=trunks, **sizes)
            before, meter = await count_remaining(stacks, entry["name"]), RequestMeter()
            seconds = await tool(entry, meter)
            # The SDK returns while deletions that it has asked for are still under way.
            await asyncio.sleep(_SETTLING_SECONDS)
            left = await count_remaining(stacks, entry["name"])
        finally:
            await stacks.sweep(all_but_stacks(entry["name"]))
    return {
        "objects": sum(before.values()),
        "seconds": round(seconds, 1),
        "requests": meter.requests,
        "refused": meter.refused,
        "left": left,
        "load": round(os.getloadavg()[0], 1),
    }


def main():
    tools = {"stoker": with_stoker, "sdk": with_the_sdk}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=int, default=1, help="multiplies the number of objects")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--only", choices=tools)
    parser.add_argument(
        "--no-trunks", dest="trunks", action="store_false", help="so that the SDK can finish"
    )
    options = parser.parse_args()
    if not (clouds := os.environ.get("OS_CLIENT_CONFIG_FILE")):
        sys.exit('Start the lab, then run: eval "$(tools/lab/lab env)"')
    admin = yaml.safe_load(Path(clouds).read_text())["clouds"]["lab-admin"]
    logging.disable()
    warnings.simplefilter("ignore")
    for _ in range(options.runs):
        for name in [options.only] if options.only else tools:
            result = asyncio.run(measure(tools[name], admin, options.scale, options.trunks))
            print(json.dumps({"tool": name, "scale": options.scale, **result}), flush=True)


if __name__ == "__main__":
    main()
