"""Runs many stacks on a fleet of processes, does it harm, and checks that nothing suffers.

    PATH="$(tools/install-temporal):$PATH" python -m benchmarks.many_machines [--stacks 200]

It starts its own PostgreSQL, Temporal, sandbox, two services and three workers. It exits with 1 if
a claim does not hold, and then keeps the logs. A last, undisturbed round measures the costs.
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


def until(look, seconds=600):
    """Returns how long it took."""
    began = time.monotonic()
    while not look():
        if time.monotonic() - began > seconds:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.25)
    return time.monotonic() - began


class Trial:
    def __init__(self, fleet, count):
        self.fleet, self.count, self.failed = fleet, count, False
        self._began = time.monotonic()
        self._seed = fleet.objects()

    def say(self, text, mark=""):
        seconds, load = time.monotonic() - self._began, os.getloadavg()[0]
        print(f"{seconds:5.0f} s  load {load:4.1f}  {mark:4}  {text}", flush=True)

    def claim(self, holds, text):
        self.failed |= not holds
        self.say(text, "ok" if holds else "FAIL")

    def each(self, act, items, shift=0):
        """Through the services in turn."""
        clients = self.fleet.clients
        turns = [clients[(number + shift) % len(clients)] for number in range(len(items))]
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(act, turns, items))

    def begin(self, prefix):
        names = [f"{prefix}{number}" for number in range(self.count)]
        return self.each(lambda api, name: api.begin(stacks.TEMPLATE, name), names)

    def all_wait(self, paths):
        for path in paths:
            until(lambda path=path: stacks.is_waiting(self.fleet.clients[0], path))

    def delete(self, paths):
        self.each(lambda api, path: api("DELETE", path, status=204), paths)

    def settle(self):
        until(lambda: not self.fleet.jobs())
        return Counter(self.fleet.states().values())

    def made(self):
        return {kind: now - self._seed[kind] for kind, now in self.fleet.objects().items()}

    def takeover(self, victim):
        """Of the stacks that it held, how many, and how long until it had lost the last."""
        return self.fleet.unclaimed(victim), until(lambda: not self.fleet.unclaimed(victim))

    def kill_busiest(self, while_):
        victim = self.fleet.busiest()
        victim.kill()
        held, seconds = self.takeover(victim)
        said = f"kill -9 while {while_}: its {held} stacks had new runners in {seconds:.1f} s"
        self.claim(seconds <= _TAKEOVER_SECONDS, said)

    def do_harm(self):
        fleet = self.fleet
        fleet.audit()
        with ThreadPoolExecutor(1) as pool:
            accepted = pool.submit(self.begin, "harmed")
            # Each stack begins with four writes, so this is about halfway through them.
            until(lambda: sum(len(each.relay.writes) for each in fleet.workers) >= 2 * self.count)
            fleet.freeze(frozen := max(fleet.workers, key=lambda each: len(each.relay.writes)))
            held, seconds = self.takeover(frozen)
            self.say(
                f"SIGSTOP while creating: its {held} stacks had new runners in {seconds:.1f} s"
            )
            paths = accepted.result()
        self.all_wait(paths)
        running = len(fleet.leases(*fleet.workers))
        self.claim(running == self.count, f"{running} stacks are running at once")

        before = fleet.writes_of(frozen)
        fleet.wake(frozen)
        time.sleep(_WATCH_SECONDS)
        rows, requests = (a - b for a, b in zip(fleet.writes_of(frozen), before, strict=True))
        said = f"woken, it wrote {rows} rows and sent {requests} writes (before: {before})"
        self.claim(min(before) > 0 and rows == requests == 0, said)

        self.kill_busiest("waiting")
        fleet.add_worker().says('"working"')
        self.all_wait(paths)
        self.steer_through_an_outage(paths)

        fleet.temporal.end()
        self.delete(paths)
        fleet.start_temporal()
        until(lambda: len(fleet.leases(fleet.busiest())) >= self.count / 20)
        self.kill_busiest("deleting")
        states, left = self.settle(), self.made()
        self.claim(not states, f"deletes accepted with Temporal down leave {states.total()} stacks")
        self.claim(not any(left.values()), f"left in the cloud: {left}")
        self.claim(not fleet.bugs(), f"{len(fleet.bugs())} tracebacks in the logs")

    def steer_through_an_outage(self, paths):
        """Each stack is steered through the service that did not accept it."""
        fleet, half = self.fleet, len(paths) // 2
        doomed = set(paths[::5])

        def steer(api, path):
            (stacks.cancel if path in doomed else stacks.signal)(api, path)

        fleet.temporal.end()
        self.each(steer, paths[:half], shift=1)
        time.sleep(_OUTAGE_SECONDS)
        ended = self.count - fleet.jobs()
        self.claim(ended > 0, f"with Temporal killed, {ended} of {half} steered stacks ended")
        fleet.start_temporal()
        time.sleep(_WATCH_SECONDS)
        self.each(steer, paths[half:], shift=half + 1)
        self.settle()
        states, spared = fleet.states(), [each for each in paths if each not in doomed]
        heard = sum(self.each(stacks.heard_its_own_signal, spared))
        self.claim(heard == len(spared), f"{heard} of {len(spared)} heard their own signal")
        due = {
            e.split("/")[2]: "CREATE_FAILED" if e in doomed else "CREATE_COMPLETE" for e in paths
        }
        self.claim(states == due, f"{len(doomed)} were cancelled: {dict(Counter(states.values()))}")
        made = self.made()
        self.claim(made == stacks.objects_of(len(spared), len(doomed)), f"in the cloud: {made}")

    @contextmanager
    def metered(self, what, units):
        fleet = self.fleet
        postgres = psutil.Process(fleet.sql("SELECT pg_backend_pid()")[0][0]).parent()
        alive = [each for each in fleet.workers if each.poll() is None]
        roles = {"services": fleet.services, "workers": alive, "Temporal": [fleet.temporal]}
        roles = {role: [psutil.Process(e.pid) for e in each] for role, each in roles.items()}

        def cpu():
            everyone = roles | {"PostgreSQL": [postgres, *postgres.children()]}
            return {role: sum(map(_cpu_seconds, each)) for role, each in everyone.items()}

        before = cpu()
        yield
        spent = [f"{role} {1000 * (now - before[role]) / units:.1f}" for role, now in cpu().items()]
        sizes = [f"{sum(e.memory_info().rss for e in each) >> 20}" for each in roles.values()]
        self.say(f"ms of CPU {what}: {', '.join(spent)}; MiB: {', '.join(sizes)}")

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
            paths = self.each(create, range(count))
            states = self.settle()
        self.claim(states == {"CREATE_COMPLETE": count}, f"undisturbed: {dict(states)}")
        grown = {table: size // count for table, size in (self.sizes() - empty).items()}
        self.say(f"bytes for a stack, with indexes: {sum(grown.values())} {grown}")
        with self.metered("for a delete", count):
            self.delete(paths)
            self.settle()
        self.all_wait(self.begin("idle"))
        with self.metered("for a second of one stack's waiting", count * _WATCH_SECONDS):
            time.sleep(_WATCH_SECONDS)
        open_now = "SELECT application_name, count(*) FROM pg_stat_activity GROUP BY 1 ORDER BY 1"
        self.say(f"connections: { {name: n for name, n in fleet.sql(open_now) if name} }")


def _cpu_seconds(process):
    """With that of its children that have ended."""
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
        trial = Trial(fleet, count)
        trial.do_harm()
        costs = Trial(fleet, min(count, _MEASURED_STACKS))
        costs.measure_costs()
    if trial.failed or costs.failed:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
