"""Exposure adds few requests to a plan, and work that grows with the stack and no faster."""

import cProfile
from contextlib import closing

from benchmarks import workloads
from stoker.stacks import Source
from tests.preview.shop import floating, from_group, group, network, port, router, shop, tcp
from tests.support.world import World, hot, ref


def requests_of_plan(world, template):
    world.restart()
    world.sandbox.requests.clear()
    return world.plan(template).exposure, list(world.sandbox.requests)


def test_a_plan_of_ten_servers_stays_within_its_requests(world):
    files = workloads.build("cloud:10")
    exposure, requests = requests_of_plan(world, Source("main.yaml", files))
    assert exposure and len(requests) <= 15
    world.up(Source("main.yaml", files))
    changed = {name: text.replace("443", "8443") for name, text in files.items()}
    exposure, requests = requests_of_plan(world, Source("main.yaml", changed))
    assert exposure and len(requests) <= 15


def test_a_change_that_is_not_about_networking_reads_no_surroundings(world):
    world.up(hot(shop()))
    _, unchanged = requests_of_plan(world, hot(shop()))
    renamed = shop(db_group=group(from_group("app_group", tcp(5432)), description="new"))
    exposure, requests = requests_of_plan(world, hot(renamed))
    assert exposure == []
    assert {one.path for one in requests} - {one.path for one in unchanged} <= {"/v2.0/extensions"}
    assert len(requests) <= len(unchanged) + 1


def test_a_shared_group_does_not_list_the_whole_project(world, monkeypatch):
    monkeypatch.setattr("stoker.preview.surroundings.MOST_NEIGHBOURS", 3)
    base = {"group": group()} | network("front", "10.1.0.0/24", None)
    world.up(hot(base))
    ids = world.ids()
    for _ in range(8):
        body = {"port": {"network_id": ids["front"], "security_groups": [ids["group"]]}}
        world.sandbox.call("network", "POST", "/v2.0/ports", body)
    opened, limit = world.plan(hot(base | {"group": group(tcp(22))})).exposure
    assert opened.count("port ") == 4
    assert limit.startswith("may change more than is listed: at most")


def calls_of_plan(size):
    """Each tenant has two ports and two groups of its own, so no two tenants are equal."""
    resources = {"router": router(), **network("front", "10.1.0.0/16")}
    for n in range(size):
        resources |= {
            f"web_group{n}": group(tcp(443)),
            f"db_group{n}": group(from_group(f"web_group{n}", tcp(5432))),
            f"web{n}": port("front", [f"web_group{n}"]),
            f"db{n}": port("front", [f"db_group{n}"]),
            f"address{n}": floating(ref(f"web{n}")),
        }
    with closing(World()) as world, cProfile.Profile() as profile:
        exposure = world.plan(hot(resources)).exposure
    assert len(exposure) == size + 1
    return sum(entry.callcount for entry in profile.getstats())


def test_work_grows_linearly():
    calls_of_plan(1)  # Loads the code.
    one, two, three = (calls_of_plan(10 * batches) for batches in (1, 2, 3))
    assert three - two <= (two - one) * 1.05


def test_the_comparison_says_when_it_stops_at_its_limit(world, monkeypatch):
    monkeypatch.setattr("stoker.preview.exposure.inside._QUESTIONS", 0)
    monkeypatch.setattr("stoker.preview.exposure.inside._QUESTIONS_PER_HOST", 0)
    assert world.plan(hot(shop())).exposure == [
        "opens tcp/443 on web to 0.0.0.0/0",
        "may change more than is listed: too many servers differ to compare every pair",
    ]
