"""A cloud whose defaults are not upstream's, and resources that set the same field."""

import json
from contextlib import closing

import pytest

from stoker.resources import cloud_choices
from tests.resources.lifecycle.case import Case
from tests.resources.lifecycle.runner import CaseRunner
from tests.support.compute import server
from tests.support.world import hot, ref, resource

RESOLVERS = ["192.0.2.53"]


def template(**subnet):
    sub = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24", **subnet)
    return hot({"net": resource("OS::Neutron::Net"), "subnet": sub})


@pytest.fixture
def provider(monkeypatch):
    """Networks have no port security, and subnets have the provider's resolvers."""
    with closing(CaseRunner(Case("", ""))) as runner:
        send = runner.wire.send

        async def with_defaults(method, url, headers, body):
            if method == "POST" and url.endswith(("/networks", "/subnets")):
                ((kind, fields),) = json.loads(body).items()
                if kind == "network":
                    fields.setdefault("port_security_enabled", False)
                else:
                    fields["dns_nameservers"] = fields.get("dns_nameservers") or RESOLVERS
                body = json.dumps({kind: fields}).encode()
            return await send(method, url, headers, body)

        monkeypatch.setattr(runner.wire, "send", with_defaults)
        yield runner


def resolvers(runner):
    return runner.sandbox.inventory()["subnet"][0]["dns_nameservers"]


@pytest.mark.parametrize("has_record", [True, False], ids=["new stack", "older stack"])
def test_the_clouds_choices_are_not_drift(provider, monkeypatch, has_record):
    with monkeypatch.context() as patch:
        if not has_record:
            patch.setattr(cloud_choices, "record", lambda *_: None)
        provider.world.up(template())
    assert provider.world.drift() == []
    assert provider.world.changes(template(), repair=True) == {}


def test_a_repair_restores_the_clouds_choice(provider):
    world = provider.world
    world.up(template())
    body = {"subnet": {"dns_nameservers": ["198.51.100.1"]}}
    world.sandbox.call("network", "PUT", f"/v2.0/subnets/{world.ids()['subnet']}", body)
    (drift,) = world.drift()
    assert [(each.before, each.after) for each in drift.properties] == [
        (RESOLVERS, ["198.51.100.1"])
    ]
    world.up(template(), repair=True)
    assert resolvers(provider) == RESOLVERS


def test_a_property_that_is_taken_out_returns_to_the_clouds_choice(provider):
    for each in template(), template(dns_nameservers=["198.51.100.1"]), template():
        provider.world.up(each)
        assert provider.world.drift() == []
    assert resolvers(provider) == RESOLVERS


def test_a_port_that_only_names_a_server_is_not_the_servers_drift(world):
    port = resource("OS::Neutron::Port", network="private", device_id=ref("vm"))
    group = resource("OS::Neutron::SecurityGroup")
    world.up(hot({"vm": server(security_groups=[ref("group")]), "port": port, "group": group}))
    assert world.drift() == []
