"""Samples the memory of `stoker serve` over create and delete cycles: python -m benchmarks.memory.

The sandbox has a process of its own, so its memory does not count.
"""

import argparse
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import yaml

from benchmarks.meter import cpu_seconds
from tests.api.process import Process, environment
from tests.api.service import Client, eventually, send, sign_in_body
from tests.support.world import hot, ref, resource

_CYCLES_PER_TOKEN = 5
_CYCLES_PER_SAMPLE = 100
_CLIENTS = 4
_PAUSE = 0.25
"""Seconds before the first poll, so that polling is not most of the work."""


@contextmanager
def sandbox(folder):
    """Yields the path of its clouds.yaml."""
    clouds = folder / "clouds.yaml"
    options = ["--listen=127.0.0.1:0", "--throwaway", f"--clouds-yaml={clouds}"]
    command = [sys.executable, "-m", "stoker", "sandbox", "serve", *options]
    with subprocess.Popen(command, env=environment(folder)) as process:
        try:
            eventually(lambda: clouds.exists() and clouds.stat().st_size)
            yield clouds
        finally:
            process.terminate()


@contextmanager
def service(folder, clouds):
    env = environment(folder) | {"OS_CLIENT_CONFIG_FILE": str(clouds), "OS_CLOUD": "sandbox-admin"}
    with Process(folder, "--listen=127.0.0.1:0", env=env) as process:
        try:
            yield process
        finally:
            process.terminate()


def sign_in(url, clouds):
    auth = yaml.safe_load(clouds.read_text())["clouds"]["sandbox"]["auth"]
    reply = send("POST", f"{auth['auth_url']}/auth/tokens", sign_in_body(auth))
    return Client(url, reply.headers["X-Subject-Token"], reply.json["token"])


def cycle(api, number, pause=0):
    """Each cycle has its own stack name, resource names and template, so no cache is reused."""
    network = f"network-{number}"
    resources = {
        network: resource("OS::Neutron::Net", name=network),
        f"value-{number}": resource("OS::Heat::Value", value=ref(network)),
    }
    stack = api.begin(hot(resources, {"network": ref(network)}), f"stack-{number}")
    time.sleep(pause)
    api.settles(stack, "CREATE_COMPLETE")
    api("DELETE", stack, status=204)
    time.sleep(pause)
    api.settles(stack, "DELETE_COMPLETE")


def add_deleted_stacks(api, state, count):
    """Copy the row of one deleted stack, which is far quicker than that many cycles."""
    cycle(api, "first")
    with closing(sqlite3.connect(state, timeout=60)) as database, database:
        database.row_factory = sqlite3.Row
        row = dict(database.execute("SELECT * FROM stacks").fetchone()) | {"sequence": None}
        copies = (row | {"id": f"old-{n}", "name": f"old-{n}"} for n in range(count))
        values = ", ".join(f":{column}" for column in row)
        database.executemany(f"INSERT INTO stacks VALUES ({values})", copies)


def resident_mib(pid):
    """The proportional set size would change whenever another Python process starts or ends."""
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def run(process, clouds, cycles):
    def cycles_with_one_token(first):
        api = sign_in(process.urls[0], clouds)
        for number in range(first, first + _CYCLES_PER_TOKEN):
            cycle(api, number, _PAUSE)

    print("Cycles     MiB   CPU s")
    with ThreadPoolExecutor(_CLIENTS) as clients:
        for first in range(0, cycles, _CYCLES_PER_SAMPLE):
            end = first + _CYCLES_PER_SAMPLE
            list(clients.map(cycles_with_one_token, range(first, end, _CYCLES_PER_TOKEN)))
            mib, cpu = resident_mib(process.pid), cpu_seconds([process.pid])
            print(f"{end:6,} {mib:7.1f} {cpu:7.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=5000, help="a multiple of 100")
    parser.add_argument("--deleted", type=int, default=0, help="deleted stacks to start with")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        sandbox(Path(folder)) as clouds,
        service(Path(folder), clouds) as process,
    ):
        if options.deleted:
            api = sign_in(process.urls[0], clouds)
            add_deleted_stacks(api, Path(folder, "state.db"), options.deleted)
        run(process, clouds, options.cycles)


if __name__ == "__main__":
    main()
