"""A plan shows every change, and `up` makes no other change."""

import pytest

from stoker.stacks import Refused, TemplateError
from tests.support.world import attr, hot, ref, resource, unknown_value


def fake_resource(value="a", **more):
    return resource("OS::Heat::TestResource", value=value, **more)


def network(cidr="10.1.0.0/24", name=None, **others):
    return hot(
        {
            "net": resource("OS::Neutron::Net", name=name),
            "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr=cidr),
            **others,
        }
    )


def volume(**properties):
    return hot({"disk": resource("OS::Cinder::Volume", size=1, **properties)})


def test_a_plan_writes_nothing(world):
    assert world.changes(network()) == {"net": "create", "subnet": "create"}
    assert world.sandbox.requests.writes == [] and world.stacks.list() == []


def test_without_a_refresh_an_unchanged_template_asks_the_cloud_nothing(world):
    template = network(port=resource("OS::Neutron::Port", network="private"))
    template["outputs"] = {"ips": {"value": attr("port", "fixed_ips")}}
    outputs, sent = world.up(template), len(world.sandbox.requests)
    assert world.up(template, refresh=False) == outputs
    assert world.sandbox.requests[sent:] == []


def test_a_change_shows_before_and_after_and_what_forces_a_replacement(world):
    world.up(network(name="old"))
    net, subnet = world.plan(network("10.2.0.0/24", "new")).changes
    assert (net.action, subnet.action, subnet.replacement) == ("update", "replace", "delete-first")
    shown = [
        (p.name, p.before, p.after, p.forces_replacement)
        for p in net.properties + subnet.properties
    ]
    assert shown == [("name", "old", "new", False), ("cidr", "10.1.0.0/24", "10.2.0.0/24", True)]


def test_an_indirect_change_names_its_cause(world):
    def template(length):
        word = resource("OS::Heat::RandomString", length=length)
        return hot(
            {"word": word, "user": fake_resource(update_replace_value=attr("word", "value"))}
        )

    world.up(template(8))
    _, user = world.plan(template(9)).changes
    assert (user.action, user.because_of) == ("replace", ["word"])


def test_an_unknown_that_turns_out_the_same_replaces_nothing(world):
    def template(salt):
        word = unknown_value("x", salt=salt)
        return hot(
            {"word": word, "user": fake_resource(update_replace_value=attr("word", "value"))}
        )

    world.up(template("a"))
    before = world.ids()["user"]
    assert world.changes(template("b"))["user"] == "replace"
    world.up(template("b"))
    assert world.ids()["user"] == before


def test_up_stops_before_a_deletion_that_the_plan_did_not_show(world):
    def template(digit):
        size = unknown_value(digit)
        group = resource(
            "OS::Heat::ResourceGroup", count=attr("size", "value"), resource_def=fake_resource()
        )
        return hot({"size": size, "group": group})

    world.up(template("2"))
    assert "delete" not in world.changes(template("1")).values()
    [failure] = world.try_up(template("1")).failures
    assert failure.resource == "group/1" and "the plan did not show" in failure.message
    assert world.changes(template("1"))["group/1"] == "delete"
    world.up(template("1"))
    assert "group/1" not in world.ids()


def test_losing_data_takes_consent(world):
    world.up(volume())
    assert world.plan(hot({})).changes[0].loses_data
    with pytest.raises(Refused, match="disk"):
        world.up(hot({}))
    assert len(world.sandbox.inventory()["volume"]) == 1
    world.up(hot({}), allow_data_loss=True)
    assert world.sandbox.inventory() == {}


def test_retain_leaves_the_object_and_loses_no_data(world):
    template = volume()
    template["resources"]["disk"]["deletion_policy"] = "Retain"
    world.up(template)
    world.up(hot({}))
    assert world.ids() == {} and len(world.sandbox.inventory()["volume"]) == 1


def test_a_rename_is_pointed_out(world):
    world.up(volume())
    renamed = hot({"data": volume()["resources"]["disk"]})
    assert world.plan(renamed).renames == [("disk", "data")]


@pytest.mark.parametrize("resource_name", [None, "subnet"])
def test_protection_refuses_replacing_and_deleting_but_not_updating(world, resource_name):
    world.up(network())
    world.stacks.protect("demo", resource_name)
    world.up(network(name="updated"))
    for template in (network("10.2.0.0/24"), hot({})):
        with pytest.raises(TemplateError, match="protected"):
            world.plan(template)
    with pytest.raises(Refused, match="protected"):
        world.down()
    world.stacks.unprotect("demo", resource_name)
    world.down()


def test_restricted_actions(world):
    environment = {"resource_registry": {"resources": {"it": {"restricted_actions": "replace"}}}}
    world.up(hot({"it": fake_resource()}), environment=environment)
    world.up(hot({"it": fake_resource("b")}), environment=environment)
    with pytest.raises(TemplateError, match="replace is restricted"):
        world.plan(hot({"it": fake_resource(update_replace_value="x")}), environment=environment)


def test_replace_forces_one_replacement(world):
    world.up(network())
    before = world.ids()
    world.up(network(), replace=["subnet"])
    assert world.ids()["net"] == before["net"] and world.ids()["subnet"] != before["subnet"]
    assert world.changes(network()) == {}


def test_only_runs_a_resource_and_what_it_needs(world):
    world.up(hot({"old": fake_resource(), "other": fake_resource()}))
    template = network(other=fake_resource("changed"))
    assert world.changes(template, only=["subnet"]) == {"net": "create", "subnet": "create"}
    world.up(template, only=["subnet"])
    assert world.changes(template) == {"other": "update", "old": "delete"}


def test_only_reaches_into_a_nested_stack(world):
    files = {"inner.yaml": hot({"a": fake_resource(), "b": fake_resource()})}
    world.up(hot({"inner": resource("inner.yaml")}), files=files, only=["inner/a"])
    assert world.changes(hot({"inner": resource("inner.yaml")}), files=files) == {
        "inner/b": "create"
    }


def test_a_value_that_falls_back_to_its_default_is_pointed_out(world):
    template = hot({}, parameters={"size": {"type": "number", "default": 1}})
    world.up(template, parameters={"size": "5"})
    [warning] = world.plan(template, reset_inputs=False).diagnostics
    assert "size falls back from 5 to its default, 1" in warning.message


def test_existing_keeps_earlier_parameters_and_environments(world, tmp_path):
    template, environment = tmp_path / "t.yaml", tmp_path / "e.yaml"
    template.write_text(
        "heat_template_version: wallaby\n"
        "parameters: {a: {type: string}, b: {type: string}, c: {type: string}}\n"
        "outputs: {all: {value: [{get_param: a}, {get_param: b}, {get_param: c}]}}\n"
    )
    environment.write_text("parameters: {a: from-file}\n")
    world.up(world.stacks.gather(str(template), [str(environment)], {"b": "kept", "c": "old"}))
    template.unlink()
    environment.unlink()
    source = world.stacks.gather(None, parameters={"c": "new"}, existing="demo")
    assert world.up(source) == {"all": ["from-file", "kept", "new"]}


def test_every_bad_name_is_reported_before_any_write(world):
    ports = {name: resource("OS::Neutron::Port", network=name) for name in ("nowhere", "absent")}
    with pytest.raises(TemplateError) as raised:
        world.up(network(**ports))
    assert {diagnostic.resource for diagnostic in raised.value.diagnostics} == {"nowhere", "absent"}
    assert world.sandbox.requests.writes == []


def test_overlapping_subnets_on_a_router_are_refused(world):
    resources = {"router": resource("OS::Neutron::Router")}
    for n, cidr in enumerate(["10.1.0.0/16", "10.1.2.0/24"]):
        resources[f"net{n}"] = resource("OS::Neutron::Net")
        resources[f"subnet{n}"] = resource("OS::Neutron::Subnet", network=ref(f"net{n}"), cidr=cidr)
        resources[f"interface{n}"] = resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref(f"subnet{n}")
        )
    with pytest.raises(TemplateError, match="overlaps"):
        world.plan(hot(resources))


def test_quota_is_checked_at_the_peak_when_old_and_new_coexist(world):
    def ports(mac):
        return network(port=resource("OS::Neutron::Port", network=ref("net"), mac_address=mac))

    world.up(ports("fa:16:3e:00:00:01"))
    project = world.run(world.stacks.target()).project_id
    quota = {"quota": {"port": len(world.sandbox.call("network", "GET", "/v2.0/ports")["ports"])}}
    world.sandbox.call("network", "PUT", f"/v2.0/quotas/{project}", quota, cloud="lab-admin")
    assert world.changes(ports("fa:16:3e:00:00:01")) == {}
    with pytest.raises(TemplateError, match="quota for port"):
        world.plan(ports("fa:16:3e:00:00:02"))


def test_drift_is_found_and_repaired(world):
    world.up(network(name="ours"))
    ids, call = world.ids(), world.sandbox.call
    call("network", "PUT", f"/v2.0/networks/{ids['net']}", {"network": {"name": "theirs"}})
    call("network", "DELETE", f"/v2.0/subnets/{ids['subnet']}")
    net, subnet = world.drift()
    assert [(p.name, p.before, p.after) for p in net.properties] == [("name", "ours", "theirs")]
    assert subnet.state == "missing"
    assert world.changes(network(name="ours")) == {"subnet": "create"}
    assert world.changes(network(name="ours"), repair=True) == {"net": "update", "subnet": "create"}
    world.up(network(name="ours"), repair=True)
    assert world.drift() == []


def test_an_external_resource_is_read_and_never_written(world):
    listed = world.sandbox.call("network", "GET", "/v2.0/networks?name=private")["networks"]
    external = {"type": "OS::Neutron::Net", "external_id": listed[0]["id"]}
    assert world.up(hot({"net": external}, {"name": attr("net", "name")})) == {"name": "private"}
    world.down()
    assert world.sandbox.requests.writes == []


def test_replacing_one_subnet_leaves_the_ports_of_another_alone(world):
    def template(cidr):
        other = resource("OS::Neutron::Subnet", "port", network=ref("net"), cidr=cidr)
        return network(port=resource("OS::Neutron::Port", network=ref("net")), other=other)

    world.up(template("10.2.0.0/24"))
    assert world.changes(template("10.3.0.0/24")) == {"other": "replace"}


def test_a_port_follows_its_subnet_through_a_rename(world):
    template = network(port=resource("OS::Neutron::Port", network=ref("net")))
    world.up(template)
    moved = network("10.2.0.0/24")["resources"].pop("subnet")
    template["resources"] = {"moved": moved, **template["resources"]}
    del template["resources"]["subnet"]
    world.up(template)
    [port] = world.sandbox.inventory()["port"]
    assert [address["subnet_id"] for address in port["fixed_ips"]] == [world.ids()["moved"]]


def test_a_plan_shows_the_names_that_the_template_gave(world):
    def server(flavor):
        networks = [{"network": "private"}]
        return hot(
            {"it": resource("OS::Nova::Server", image="cirros", flavor=flavor, networks=networks)}
        )

    world.up(server("m1.tiny"))
    [[flavor]] = (change.properties for change in world.plan(server("m1.small")).changes)
    assert (flavor.name, flavor.before, flavor.after) == ("flavor", "m1.tiny", "m1.small")


@pytest.mark.parametrize("kind", ["OS::Swift::Container", "OS::Nova::KeyPair"])
def test_an_object_whose_id_is_its_name_does_not_hide_a_network_of_that_name(world, kind):
    network = world.sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "web"}})
    namesake = {"namesake": resource(kind, name="web")}
    world.up(hot(namesake))
    port = {"port": resource("OS::Neutron::Port", network="web")}
    outputs = world.up(hot(namesake | port, {"network": attr("port", "network_id")}))
    assert outputs["network"] == network["network"]["id"]


def test_an_external_key_pair_does_not_hide_a_network_of_its_name(world):
    network = world.sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "web"}})
    world.up(hot({"key": resource("OS::Nova::KeyPair", name="web")}), name="other")
    key = {"key": {"type": "OS::Nova::KeyPair", "external_id": "web"}}
    world.up(hot(key))
    port = {"port": resource("OS::Neutron::Port", network="web")}
    outputs = world.up(hot(key | port, {"network": attr("port", "network_id")}))
    assert outputs["network"] == network["network"]["id"]
