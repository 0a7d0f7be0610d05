"""Counts the work of plans for many subnets on one router, each with a port and a floating IP."""

import cProfile
import gc
from collections import Counter
from contextlib import closing

from stoker.preview.reach.connections import Connections
from stoker.sandbox.sandbox import Sandbox
from tests.performance.test_counts import plan_deletion
from tests.preview.shop import floating, group, network, port, router, tcp
from tests.support.world import World, hot, ref


def routed_ports(count, *rules):
    resources = {"router": router(), "group": group(*rules)}
    for n in range(count):
        resources |= network(f"net{n}", f"10.0.{n}.0/24")
        resources[f"port{n}"] = port(f"net{n}", ["group"])
        resources[f"address{n}"] = floating(ref(f"port{n}"))
    return hot(resources)


def test_the_work_of_planning_a_deletion_grows_linearly(monkeypatch):
    answer = Sandbox._answer

    def calls_of(size):
        """Leaves out the sandbox, which looks at every port to filter a listing."""
        profile = cProfile.Profile()

        def uncounted(*args, **kwargs):
            profile.disable()
            try:
                return answer(*args, **kwargs)
            finally:
                profile.enable()

        with closing(World()) as world, monkeypatch.context() as patch:
            world.up(routed_ports(size))
            patch.setattr(Sandbox, "_answer", uncounted)
            gc.collect()
            with profile:
                assert not plan_deletion(world).blockers
        return sum(entry.callcount for entry in profile.getstats())

    calls_of(2)  # Loads the code.
    one, two, three = map(calls_of, (4, 12, 20))
    assert three - two <= (two - one) * 1.05


def test_exposure_traces_a_pair_once_for_traffic_that_its_rules_treat_alike(world, monkeypatch):
    traced, attempt = Counter(), Connections.attempt

    def counting(connections, sender, entrance):
        if sender.port and entrance.port:
            traced[sender.port["id"], entrance.port["id"]] += 1
        return attempt(connections, sender, entrance)

    monkeypatch.setattr(Connections, "attempt", counting)
    rules = {"remote_mode": "remote_group_id"}, tcp(5432, remote_mode="remote_group_id")
    assert world.plan(routed_ports(3, *rules)).exposure == [
        "opens all traffic on port0 to port1 and port2",
        "opens all traffic on port1 to port0 and port2",
        "opens all traffic on port2 to port0 and port1",
    ]
    assert list(traced.values()) == [2] * 6, "once for tcp/5432, and once for all other traffic"
