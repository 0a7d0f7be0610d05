"""Counts the requests, queries, commits, rows and calls of the benchmarks' workloads."""

import cProfile
import gc
from collections import Counter
from contextlib import closing

import pytest
from sqlalchemy import Engine, event

from benchmarks import critical_path, workloads
from stoker.cloud.connection import Connection
from stoker.engine.walker import Walker
from stoker.model.stack import Stack
from stoker.model.stack_writer import JournalEntry
from stoker.stacks import Source
from stoker.store import Store
from tests.report.samples import subnets_with_ports
from tests.support.world import World, hot, ref, resource

STEPS = {"create": "1", "unchanged": "1", "one change": "2", "delete": None}


def run_step(world, workload, step):
    if revision := STEPS[step]:
        world.up(Source("main.yaml", workloads.build(workload), [], {"revision": revision}))
    else:
        world.down()


@pytest.fixture
def sql():
    """Counts `statements`, `commits`, and the rows written to each table."""
    counts = Counter()

    def executed(_connection, _cursor, statement, parameters, _context, many):
        counts["statements"] += 1
        verb, *words = statement.split()
        if verb in ("INSERT", "DELETE", "UPDATE"):
            counts[words[verb != "UPDATE"]] += len(parameters) if many else 1

    def committed(_connection):
        counts["commits"] += 1

    listeners = {"after_cursor_execute": executed, "commit": committed}
    for name, listener in listeners.items():
        event.listen(Engine, name, listener)
    yield counts
    for name, listener in listeners.items():
        event.remove(Engine, name, listener)


def sql_of(sql, workload):
    counts = {}
    with closing(World()) as world:
        for step in STEPS:
            sql.clear()
            run_step(world, workload, step)
            counts[step] = sql.copy()
    return counts


@pytest.mark.parametrize("kind", ["wide", "chain", "group"])
def test_queries_and_commits_do_not_grow_with_a_stack_that_needs_no_cloud(sql, kind):
    small, large = sql_of(sql, f"{kind}:4"), sql_of(sql, f"{kind}:60")
    for step in STEPS:
        assert 0 < large[step]["commits"] == small[step]["commits"] <= 4
        assert large[step]["statements"] == small[step]["statements"] <= 40


@pytest.mark.parametrize(
    ("workload", "created", "changed"),
    [
        ("wide:40", 40, 1),
        ("chain:40", 40, 1),
        # The group and each member's nested stack hold the parameter too.
        ("group:10", 41, 12),
    ],
)
def test_only_the_rows_that_change_are_written(sql, workload, created, changed):
    counts = sql_of(sql, workload)
    assert [counts[step]["instances"] for step in STEPS] == [created, 0, changed, created]
    assert counts["unchanged"]["events"] == 2


def test_cloud_writes_share_commits(sql):
    small, large = sql_of(sql, "cloud:2"), sql_of(sql, "cloud:12")
    for step in ("create", "delete"):
        assert large[step]["commits"] - small[step]["commits"] < 10


def test_requests_for_ten_servers(world):
    counts = {}
    for step in STEPS:
        before = len(world.sandbox.requests)
        run_step(world, "cloud:10", step)
        counts[step] = len(world.sandbox.requests) - before
    assert counts["unchanged"] <= 8 and counts["one change"] <= 12, counts
    assert counts["create"] <= 80 and counts["delete"] <= 56, counts


@pytest.mark.parametrize("workload", ["fleet:10", "cloud:100"])
def test_reading_the_cloud_takes_few_requests_at_any_size(world, workload):
    source = Source("main.yaml", workloads.build(workload))
    world.up(source)
    for command in (world.plan, world.up, lambda _: world.drift()):
        world.restart()
        world.sandbox.requests.clear()
        command(source)
        assert len(world.sandbox.requests) <= 15


def plan_deletion(world):
    async def prepare():
        async with world.stacks.prepare_down(world.name) as pending:
            return pending.plan

    return world.run(prepare())


def test_planning_a_deletion_lists_each_port_at_most_twice(world, monkeypatch):
    world.up(subnets_with_ports(12))
    listed, list_objects = Counter(), Connection.list

    async def counting(cloud, collection, query=None):
        found = await list_objects(cloud, collection, query)
        listed.update(item["id"] for item in found if "fixed_ips" in item)
        return found

    monkeypatch.setattr(Connection, "list", counting)
    assert not plan_deletion(world).blockers
    assert max(listed.values()) == 2, "once for its network, and once for its subnet"


def routed_subnets(count, routers):
    """Subnets of one network, and as many ports that name no subnet, with floating IPs."""
    resources, on_net = {"net": resource("OS::Neutron::Net")}, {"network": ref("net")}
    for n in range(count):
        router = f"router{n % routers}"
        resources |= {
            router: resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
            f"subnet{n}": resource("OS::Neutron::Subnet", cidr=f"10.0.{n}.0/24", **on_net),
            f"interface{n}": resource(
                "OS::Neutron::RouterInterface", router=ref(router), subnet=ref(f"subnet{n}")
            ),
            f"route{n}": resource(
                "OS::Neutron::ExtraRoute",
                router_id=ref(router),
                destination=f"10.1.{n}.0/24",
                nexthop=f"10.0.{n}.200",
            ),
            f"port{n}": resource("OS::Neutron::Port", **on_net),
            f"address{n}": resource(
                "OS::Neutron::FloatingIP", floating_network="public", port_id=ref(f"port{n}")
            ),
        }
    return hot(resources)


@pytest.mark.parametrize("one_router", [True, False])
def test_edges_grow_linearly_with_subnets_and_ports_that_name_none(monkeypatch, one_router):
    graphs, run = [], Walker.run

    def recording(walker):
        graphs.append(walker.graph)
        return run(walker)

    def edges_of(size):
        template, counts = routed_subnets(size, 1 if one_router else size), []
        with closing(World()) as world:
            for step in (lambda: world.up(template), lambda: world.plan(template), world.down):
                graphs.clear()
                step()
                counts.append(max(sum(map(len, graph.needs.values())) for graph in graphs))
        return counts

    monkeypatch.setattr(Walker, "run", recording)
    for small, medium, large in zip(*map(edges_of, (3, 5, 7)), strict=True):
        assert 0 < large - medium <= medium - small


def test_planning_a_deletion_shares_its_listings(world):
    world.up(routed_subnets(4, routers=1))
    world.sandbox.requests.clear()
    assert not plan_deletion(world).blockers
    reads = Counter(request.path for request in world.sandbox.requests)
    assert reads["/v2.0/floatingips"] == reads["/v2.0/vpn/vpnservices"] == 1


def test_a_small_fleet_stays_close_to_its_critical_path():
    baselines = critical_path.critical_paths(5)
    runs = critical_path.create_and_delete(5) | critical_path.rolling_update(5)
    for step, most in {"create": 1.15, "rolling update": 1.1, "delete": 1.25}.items():
        seconds, _ = runs[step]
        assert baselines[step] < seconds <= baselines[step] * most, step


def test_waiting_for_a_fleet_takes_few_requests_for_each_server():
    _, requests = critical_path.create_and_delete(40)["create"]
    assert sum(request.method == "GET" for request in requests) <= 40 * 5 + 100


def calls_of(workload):
    counts = {}
    with closing(World()) as world:
        # Files are parsed once in a process, and other tests may have used some of these.
        world.plan(Source("main.yaml", workloads.build(workload)))
        for step in STEPS:
            gc.collect()  # Otherwise the last stack's finalizers would be counted.
            with cProfile.Profile() as profile:
                run_step(world, workload, step)
            counts[step] = sum(entry.callcount for entry in profile.getstats())
    return counts


@pytest.mark.parametrize(("kind", "size"), [("wide", 40), ("chain", 40), ("group", 10)])
def test_work_grows_linearly(kind, size):
    """Counted in function calls, each further batch of resources costs no more than the last."""
    calls_of(f"{kind}:2")  # Loads the code.
    one, two, three = (calls_of(f"{kind}:{size * batches}") for batches in (1, 2, 3))
    for step in STEPS:
        assert three[step] - two[step] <= (two[step] - one[step]) * 1.05, step


def test_a_member_that_a_change_does_not_reach_costs_a_fraction_of_its_creation():
    calls_of("group:2")
    few, many = calls_of("group:10"), calls_of("group:30")
    added = {step: many[step] - few[step] for step in STEPS}
    assert added["unchanged"] < 0.15 * added["create"], added
    assert added["one change"] < 0.35 * added["create"], added


def test_deleted_stacks_add_no_work_to_the_lookup_of_a_live_stack():
    steps = Counter()

    def count_steps(_connection, cursor, *_):
        cursor.connection.set_progress_handler(lambda: steps.update([deleted]), 1)

    for deleted in (2, 40):
        with closing(Store("sqlite://")) as store:
            for number in range(deleted + 1):
                stack = Stack(f"id{number}", "web", "project", "region")
                stack.deleted_at = 1.0 if number < deleted else None
                with store.lock("project", "region", "web") as writer:
                    writer.commit(JournalEntry(stack, stack_changed=True))
            event.listen(Engine, "before_cursor_execute", count_steps)
            try:
                assert store.count_stacks("project", "region") == 1
                assert len(store.stacks(name="web", project_id="project", region="region")) == 1
                assert len(list(store.scan_stacks(project_id="project"))) == 1
            finally:
                event.remove(Engine, "before_cursor_execute", count_steps)
    assert 0 < steps[40] == steps[2]
