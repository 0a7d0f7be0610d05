"""Access that someone else granted survives an update, and is removed by a repair."""

from contextlib import closing

import pytest

from stoker.model.errors import TemplateError
from tests.resources.lifecycle.case import Case
from tests.resources.lifecycle.runner import CaseRunner
from tests.support.world import hot, ref, resource


@pytest.fixture
def runner():
    with closing(CaseRunner(Case("", "", user="lab-admin"))) as runner:
        yield runner


def actual(world):
    (drift,) = world.drift()
    return drift.properties[0].after


def test_a_shares_foreign_rule_stays_until_a_repair(runner):
    def share(client):
        rules = [{"access_type": "ip", "access_to": client}]
        kind = resource("OS::Manila::ShareType", name="plain", driver_handles_share_servers=False)
        properties = {"share_protocol": "NFS", "size": 1, "share_type": ref("kind")}
        return hot(
            {"kind": kind, "share": resource("OS::Manila::Share", **properties, access_rules=rules)}
        )

    world = runner.world
    world.up(share("10.0.0.1"))
    path = f"/shares/{world.ids()['share']}/action"
    body = {"allow_access": {"access_type": "ip", "access_to": "10.0.0.9"}}
    world.run(runner.cloud.request("shared-file-system", "POST", path, json=body))
    world.up(share("10.0.0.2"))
    assert [each["access_to"] for each in actual(world)] == ["10.0.0.2", "10.0.0.9"]
    world.up(share("10.0.0.2"), repair=True)
    assert world.drift() == []


def database(granted="old", size=1):
    users = [{"name": "ann", "password": "sesame", "databases": [granted]}]
    properties = {"flavor": "m1.small", "size": size, "networks": [{"network": "private"}]}
    databases = [{"name": name} for name in ("old", "new", "theirs")]
    return hot(
        {"db": resource("OS::Trove::Instance", **properties, databases=databases, users=users)}
    )


def test_a_users_foreign_grant_stays_until_a_repair(runner):
    def granted():
        reply = world.run(runner.cloud.request("database", "GET", path.partition("/ann")[0]))
        return {each["name"] for each in reply.json["users"][0]["databases"]}

    world = runner.world
    world.up(database("old"))
    path = f"/instances/{world.ids()['db']}/users/ann@%25/databases"
    world.run(
        runner.cloud.request("database", "PUT", path, json={"databases": [{"name": "theirs"}]})
    )
    world.up(database("new"))
    assert granted() == {"new", "theirs"}
    world.up(database("new"), repair=True)
    assert granted() == {"new"}


def test_a_repair_refuses_to_shrink_a_database(runner):
    world = runner.world
    world.up(database())
    path, body = f"/instances/{world.ids()['db']}/action", {"resize": {"volume": {"size": 2}}}
    world.run(runner.cloud.request("database", "POST", path, json=body))
    world.sleep(60)
    with pytest.raises(TemplateError, match="cannot shrink from 2 GB"):
        world.plan(database(), repair=True)
    world.up(database(size=2))
    assert world.drift() == []
