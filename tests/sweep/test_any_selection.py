"""Whatever is marked or kept, a sweep does what its dry run said and is never refused."""

import os
import random

import pytest

SEEDS = range(int(os.environ.get("STOKER_TEST_SEEDS", "25")))


def scatter(site, chance):
    """A tangled project, in which each object is marked by chance."""
    make, share = site.make, chance.choice([0.3, 0.6, 0.9])

    def tags():
        return ["run=7"] * (chance.random() < share)

    def metadata():
        return dict(tag.split("=") for tag in tags())

    def some(choices, most):
        return chance.sample(choices, chance.randint(0, min(most, len(choices))))

    networks = [make.neutron("network", tags())["id"] for _ in range(2)]
    subnets = [make.subnet(f"10.{n}.0.0/24", tags(), chance.choice(networks)) for n in (1, 2, 3)]
    router = make.router(*subnets, tags=tags())
    make.route(router["id"], f"10.{chance.randint(1, 3)}.0.200")
    groups = [make.neutron("security_group", tags())["id"] for _ in range(2)]

    def port():
        name = chance.choice(["", "port"])
        return make.port(chance.choice(subnets), tags(), name=name, security_groups=some(groups, 2))

    ports = [port() for _ in range(4)]
    for parent in some(ports, 2):
        make.trunk(parent, port(), tags=tags())
    balancer = make.balancer(chance.choice(subnets), tags=tags())
    for id in some([balancer["vip_port_id"], *(each["id"] for each in ports)], 3):
        make.floating_ip(id, tags())
    site.sleep(2)  # A port is older than the server that it is given to.
    for on in some([*ports, subnets[0]], 3):
        server = make.server("server", on, tags=tags())
        volume = make.volume("volume", server["id"], chance.random() < 0.5, metadata=metadata())
        if chance.random() < 0.4:
            make.copy("snapshot", volume["id"], metadata=metadata())
        if chance.random() < 0.15:
            make.call("POST", f"/servers/{server['id']}/action", {"lock": None})


def real_objects(site):
    """Leaving out what stands for a link, or is a part of a load balancer."""
    rows = site.sandbox.inventory()
    kinds = ("server", "trunk", "floatingip", "router", "subnet", "network", "security_group")
    found = {
        row["id"]
        for kind in (*kinds, "loadbalancer", "volume", "snapshot")
        for row in rows.get(kind, ())
    }
    return found | {
        e["id"] for e in rows.get("port", ()) if not e["device_owner"].startswith("network:")
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_the_dry_run_is_the_truth(site, seed):
    chance = random.Random(seed)
    scatter(site, chance)
    before = real_objects(site)
    own = sorted(before & set().union(*site.left().values()))
    keep = chance.sample(own, chance.choice([0, 0, 1, 2]))
    plan = site.dry_run(tag="run=7", keep=keep)
    if chance.random() < 0.5:
        named = sorted({each.id for blocked in plan.objects for each in blocked.blockers})
        options = {"remove_blockers": chance.sample(named, chance.randint(0, len(named)))}
        plan = site.dry_run(tag="run=7", keep=keep, **options)
    else:
        options = {}

    sweep = site.sweep(tag="run=7", keep=keep, ok=plan.ok, **options)
    links = ("floating IP binding", "server lock")
    planned = {each.id for each in plan.having("planned") if each.kind not in links}
    assert before - real_objects(site) == planned & before
    assert planned.isdisjoint(keep)
    assert not sweep.having("failed", "planned")
    assert all(each.blockers or each.reason for each in sweep.having("blocked"))
