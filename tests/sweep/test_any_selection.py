"""For any selection, a sweep matches its dry run and the cloud refuses no request."""

import os
import random

import pytest

SEEDS = range(int(os.environ.get("STOKER_TEST_SEEDS", "25")))


def scatter(world, chance):
    """A project of interdependent objects, each tagged at random."""
    create, share = world.create, chance.choice([0.3, 0.6, 0.9])

    def tags():
        return ["run=7"] * (chance.random() < share)

    def metadata():
        return dict(tag.split("=") for tag in tags())

    def some(choices, most):
        return chance.sample(choices, chance.randint(0, min(most, len(choices))))

    networks = [create.neutron("network", tags())["id"] for _ in range(2)]
    subnets = [create.subnet(f"10.{n}.0.0/24", tags(), chance.choice(networks)) for n in (1, 2, 3)]
    router = create.router(*subnets, tags=tags())
    create.route(router["id"], f"10.{chance.randint(1, 3)}.0.200")
    groups = [create.neutron("security_group", tags())["id"] for _ in range(2)]

    def port():
        name = chance.choice(["", "port"])
        return create.port(
            chance.choice(subnets), tags(), name=name, security_groups=some(groups, 2)
        )

    ports = [port() for _ in range(4)]
    for parent in some(ports, 2):
        create.trunk(parent, port(), tags=tags())
    balancer = create.balancer(chance.choice(subnets), tags=tags())
    for id in some([balancer["vip_port_id"], *(port["id"] for port in ports)], 3):
        create.floating_ip(id, tags())
    world.sleep(2)  # A port is older than the server that it is given to.
    for on in some([*ports, subnets[0]], 3):
        server = create.server("server", on, tags=tags())
        volume = create.volume("volume", server["id"], chance.random() < 0.5, metadata=metadata())
        if chance.random() < 0.4:
            create.copy("snapshot", volume["id"], metadata=metadata())
        if chance.random() < 0.15:
            create.call("POST", f"/servers/{server['id']}/action", {"lock": None})


def real_objects(world):
    """Without links and the parts of load balancers."""
    rows = world.sandbox.inventory()
    kinds = ("server", "trunk", "floatingip", "router", "subnet", "network", "security_group")
    found = {
        row["id"]
        for kind in (*kinds, "loadbalancer", "volume", "snapshot")
        for row in rows.get(kind, ())
    }
    return found | {
        port["id"]
        for port in rows.get("port", ())
        if not port["device_owner"].startswith("network:")
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_the_sweep_matches_its_dry_run(world, seed):
    chance = random.Random(seed)
    scatter(world, chance)
    before = real_objects(world)
    own = sorted(before & set().union(*world.left().values()))
    keep = chance.sample(own, chance.choice([0, 0, 1, 2]))
    plan = world.dry_run(tag="run=7", keep=keep)
    if chance.random() < 0.5:
        named = sorted({blocker.id for blocked in plan.objects for blocker in blocked.blockers})
        options = {"remove_blockers": chance.sample(named, chance.randint(0, len(named)))}
        plan = world.dry_run(tag="run=7", keep=keep, **options)
    else:
        options = {}

    sweep = world.sweep(tag="run=7", keep=keep, ok=plan.ok, **options)
    links = ("floating IP binding", "server lock")
    planned = {swept.id for swept in plan.having("planned") if swept.kind not in links}
    assert before - real_objects(world) == planned & before
    assert planned.isdisjoint(keep)
    assert not sweep.having("failed", "planned")
    assert all(swept.blockers or swept.reason for swept in sweep.having("blocked"))
