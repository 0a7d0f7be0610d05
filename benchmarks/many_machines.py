"""Runs many stacks on several workers, injects failures, and checks that every stack recovers.

    PATH="$(tools/install-temporal):$PATH" python -m benchmarks.many_machines [--stacks 200]

It starts its own PostgreSQL, Temporal, sandbox, two services and three workers. It exits with 1 if
a check fails, and then keeps the logs. A last round without failures measures the costs.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from tests.support.databases import PostgreSQL
from tests.workers import stacks
from tests.workers.fleet import Fleet

_TAKEOVER_SECONDS = 15
_MEASURED_STACKS = 50
_OUTAGE_SECONDS = _WATCH_SECONDS = 15
_SIZES = """
SELECT relname, pg_total_relation_size(oid) FROM pg_class
WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
"""


def until(condition, seconds=600):
    """Wait until the condition is true, and return the elapsed seconds."""
    began = time.monotonic()
    while not condition():
        if time.monotonic() - began > seconds:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.25)
    return time.monotonic() - began


class Scenario:
    def __init__(self, fleet, count):
        self.fleet, self.count, self.failed = fleet, count, False
        self._began = time.monotonic()
        self._seed = fleet.objects()

    def log(self, text, mark=""):
        seconds, load = time.monotonic() - self._began, os.getloadavg()[0]
        print(f"{seconds:5.0f} s  load {load:4.1f}  {mark:4}  {text}", flush=True)

    def check(self, passed, text):
        self.failed |= not passed
        self.log(text, "ok" if passed else "FAIL")

    def for_all(self, act, items, shift=0):
        """Call `act` on each item, alternating between the services."""
        clients = self.fleet.clients
        turns = [clients[(number + shift) % len(clients)] for number in range(len(items))]
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(act, turns, items))

    def begin(self, prefix):
        names = [f"{prefix}{number}" for number in range(self.count)]
        return self.for_all(lambda api, name: api.begin(stacks.TEMPLATE, name), names)

    def all_wait(self, paths):
        for path in paths:
            until(lambda path=path: stacks.is_waiting(self.fleet.clients[0], path))

    def delete(self, paths):
        self.for_all(lambda api, path: api("DELETE", path, status=204), paths)

    def settle(self):
        until(lambda: not self.fleet.jobs())
        return Counter(self.fleet.states().values())

    def created(self):
        return {kind: now - self._seed[kind] for kind, now in self.fleet.objects().items()}

    def takeover(self, victim):
        """Return the victim's stack count, and the seconds until all have new runners."""
        return self.fleet.unclaimed(victim), until(lambda: not self.fleet.unclaimed(victim))

    def kill_busiest(self, while_):
        victim = self.fleet.busiest()
        victim.kill()
        held, seconds = self.takeover(victim)
        message = f"kill -9 while {while_}: its {held} stacks had new runners in {seconds:.1f} s"
        self.check(seconds <= _TAKEOVER_SECONDS, message)

    def inject_failures(self):
        fleet = self.fleet
        fleet.audit()
        with ThreadPoolExecutor(1) as pool:
            accepted = pool.submit(self.begin, "harmed")
            # Each stack begins with four writes, so this is about halfway through them.
            until(
                lambda: sum(len(worker.relay.writes) for worker in fleet.workers) >= 2 * self.count
            )
            fleet.freeze(frozen := max(fleet.workers, key=lambda worker: len(worker.relay.writes)))
            held, seconds = self.takeover(frozen)
            self.log(
                f"SIGSTOP while creating: its {held} stacks had new runners in {seconds:.1f} s"
            )
            paths = accepted.result()
        self.all_wait(paths)
        running = len(fleet.leases(*fleet.workers))
        self.check(running == self.count, f"{running} stacks are running at once")

        before = fleet.writes_of(frozen)
        fleet.wake(frozen)
        time.sleep(_WATCH_SECONDS)
        rows, requests = (a - b for a, b in zip(fleet.writes_of(frozen), before, strict=True))
        message = f"woken, it wrote {rows} rows and sent {requests} writes (before: {before})"
        self.check(min(before) > 0 and rows == requests == 0, message)

        self.kill_busiest("waiting")
        fleet.add_worker().says('"working"')
        self.all_wait(paths)
        self.signal_during_outage(paths)

        fleet.temporal.end()
        self.delete(paths)
        fleet.start_temporal()
        until(lambda: len(fleet.leases(fleet.busiest())) >= self.count / 20)
        self.kill_busiest("deleting")
        states, left = self.settle(), self.created()
        self.check(not states, f"deletes accepted with Temporal down leave {states.total()} stacks")
        self.check(not any(left.values()), f"left in the cloud: {left}")
        self.check(not fleet.bugs(), f"{len(fleet.bugs())} tracebacks in the logs")

    def signal_during_outage(self, paths):
        """Signal or cancel each stack through the service that did not accept its create."""
        fleet, half = self.fleet, len(paths) // 2
        to_cancel = set(paths[::5])

        def signal_or_cancel(api, path):
            (stacks.cancel if path in to_cancel else stacks.signal)(api, path)

        fleet.temporal.end()
        self.for_all(signal_or_cancel, paths[:half], shift=1)
        time.sleep(_OUTAGE_SECONDS)
        ended = self.count - fleet.jobs()
        self.check(ended > 0, f"with Temporal killed, {ended} of {half} stacks ended")
        fleet.start_temporal()
        time.sleep(_WATCH_SECONDS)
        self.for_all(signal_or_cancel, paths[half:], shift=half + 1)
        self.settle()
        states, signalled = fleet.states(), [path for path in paths if path not in to_cancel]
        heard = sum(self.for_all(stacks.received_its_own_signal, signalled))
        self.check(heard == len(signalled), f"{heard} of {len(signalled)} heard their own signal")
        expected = {
            path.split("/")[2]: "CREATE_FAILED" if path in to_cancel else "CREATE_COMPLETE"
            for path in paths
        }
        self.check(
            states == expected, f"{len(to_cancel)} were cancelled: {dict(Counter(states.values()))}"
        )
        created = self.created()
        self.check(
            created == stacks.objects_of(len(signalled), len(to_cancel)), f"in the cloud: {created}"
        )

    @contextmanager
    def metered(self, what, units):
        fleet = self.fleet
        postgres = psutil.Process(fleet.sql("SELECT pg_backend_pid()")[0][0]).parent()
        alive = [worker for worker in fleet.workers if worker.poll() is None]
        roles = {"services": fleet.services, "workers": alive, "Temporal": [fleet.temporal]}
        roles = {role: [psutil.Process(p.pid) for p in group] for role, group in roles.items()}

        def cpu():
            all_roles = roles | {"PostgreSQL": [postgres, *postgres.children()]}
            return {role: sum(map(_cpu_seconds, group)) for role, group in all_roles.items()}

        before = cpu()
        yield
        spent = [f"{role} {1000 * (now - before[role]) / units:.1f}" for role, now in cpu().items()]
        sizes = [f"{sum(p.memory_info().rss for p in ps) >> 20}" for ps in roles.values()]
        self.log(f"ms of CPU {what}: {', '.join(spent)}; MiB: {', '.join(sizes)}")

    def sizes(self):
        self.fleet.compact()
        return Counter(dict(self.fleet.sql(_SIZES)))

    def measure_costs(self):
        fleet, count = self.fleet, self.count
        fleet.add_worker().says('"working"')
        fleet.stop_auditing()
        empty = self.sizes()

        def create(api, number):
            return api.begin(stacks.UNATTENDED, f"measured{number}")

        with self.metered(
            f"for a create of {len(stacks.UNATTENDED['resources'])} resources", count
        ):
            paths = self.for_all(create, range(count))
            states = self.settle()
        self.check(states == {"CREATE_COMPLETE": count}, f"undisturbed: {dict(states)}")
        grown = {table: size // count for table, size in (self.sizes() - empty).items()}
        self.log(f"bytes for a stack, with indexes: {sum(grown.values())} {grown}")
        with self.metered("for a delete", count):
            self.delete(paths)
            self.settle()
        self.all_wait(self.begin("idle"))
        with self.metered("for a second of one stack's waiting", count * _WATCH_SECONDS):
            time.sleep(_WATCH_SECONDS)
        open_now = "SELECT application_name, count(*) FROM pg_stat_activity GROUP BY 1 ORDER BY 1"
        self.log(f"connections: { {name: n for name, n in fleet.sql(open_now) if name} }")


def _cpu_seconds(process):
    """The process's CPU time, including its children that have exited."""
    try:
        return sum(process.cpu_times()[:4])
    except psutil.NoSuchProcess:
        return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stacks", type=int, default=200, choices=range(20, 201), metavar="N")
    count = parser.parse_args().stacks
    if not shutil.which("temporal"):
        sys.exit('Put Temporal on PATH: PATH="$(tools/install-temporal):$PATH"')
    folder = Path(tempfile.mkdtemp(prefix="stoker-fleet-"))
    print(f"{count} stacks on {os.cpu_count()} cores. The logs are in {folder}.", flush=True)
    with (
        contextmanager(PostgreSQL().serve)() as server,
        closing(Fleet(folder, server.new_database())) as fleet,
    ):
        fleet.start(services=2, workers=3)
        scenario = Scenario(fleet, count)
        scenario.inject_failures()
        costs = Scenario(fleet, min(count, _MEASURED_STACKS))
        costs.measure_costs()
    if scenario.failed or costs.failed:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
