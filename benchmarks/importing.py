"""Counts the requests and the CPU time of importing the workload `fleet:N` from the sandbox.

python -m benchmarks.importing [N ...]

Each server is five objects, so the default sizes are about 500, 1,000 and 2,000 objects.
"""

import sys
import tempfile
import time

from benchmarks import workloads
from stoker.model.clock import now, run_virtual
from stoker.sandbox import Sandbox
from stoker.stacks import ImportSelection, Source, Stacks


async def measure(servers, folder):
    sandbox, state = Sandbox(clock=now, seed=1), f"sqlite:///{folder}/state.db"
    async with Stacks(state, sandbox=sandbox) as stacks:
        source = Source("main.yaml", workloads.build(f"fleet:{servers}"))
        assert (await stacks.up("fleet", source)).ok
        stacks.state.forget("fleet")
        selection = ImportSelection(project=(await stacks.target()).project)
    sandbox.requests.clear()
    async with Stacks(state, sandbox=sandbox) as stacks:
        started = time.process_time()
        imported = await stacks.import_from_cloud("fleet", selection, folder)
        seconds, requests = time.process_time() - started, list(sandbox.requests)
        plan = await stacks.plan("fleet", stacks.gather(imported.template, [imported.environment]))
        assert not (plan.changes or plan.drift)
    later_pages = sum("marker=" in request.query for request in requests)
    return len(imported.resources), len(requests), later_pages, f"{seconds:.1f}"


def main():
    print("| Resources | Requests | Later pages among them | CPU s |\n|---|---|---|---|")
    for servers in sys.argv[1:] or (100, 200, 400):
        with tempfile.TemporaryDirectory() as folder:
            print("", *run_virtual(measure(servers, folder)), "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
