"""Behaviour beyond the lifecycle cases, for the services that many clouds lack."""

import json

import pytest

from stoker.sandbox import Fault
from stoker.stacks import TemplateError
from tests.support.world import attr, hot, ref, resource

DATABASE = {"flavor": "m1.small", "size": 2}
REPLICA = DATABASE | {"replica_of": "source"}
PRIVATE = {"network": "private"}
TEMPLATE = {"image": "cirros", "external_network": "public", "coe": "kubernetes"}
CLUSTER = {
    "template": resource("OS::Magnum::ClusterTemplate", **TEMPLATE),
    "it": resource("OS::Magnum::Cluster", cluster_template=ref("template")),
}


def workflow(action="std.noop", **properties):
    tasks = [{"name": "only", "action": action}]
    return resource("OS::Mistral::Workflow", type="direct", tasks=tasks, **properties)


def database(**properties):
    return hot({"it": resource("OS::Trove::Instance", **DATABASE | properties)})


def change_stored(world, table, **fields):
    """Put the resource `it` into a state that no request leads to."""
    world.sandbox._world[table].update(world.ids()["it"], fields)


@pytest.mark.parametrize(
    ("it", "words"),
    [
        (resource("OS::Aodh::EventAlarm", alarm_actions=["policy"]), "has to be a URL"),
        (resource("OS::Mistral::CronTrigger", workflow={"name": "w"}), "pattern or a first_time"),
        (workflow(action=None), "either an action or a workflow"),
        (resource("OS::Zaqar::Subscription", queue_name="q", subscriber="ftp://x"), "starts with"),
        (resource("OS::Trove::Instance", **DATABASE, replica_count=2), "only one replica"),
        (resource("OS::Trove::Instance", **DATABASE, networks=[{"fixed_ip": "10.0.0.9"}]), "port"),
        (resource("OS::Trove::Instance", **DATABASE, networks=[PRIVATE] * 2), "only one network"),
        (resource("OS::Trove::Instance", **REPLICA, databases=[{"name": "a"}]), "from its source"),
        (
            resource(
                "OS::Trove::Instance", **REPLICA, networks=[PRIVATE | {"fixed_ip": "10.0.0.9"}]
            ),
            "fixed_ip for a replica",
        ),
        (
            resource("OS::Aodh::GnocchiAggregationByMetricsAlarm", metrics=["a"], threshold=1),
            "requires an aggregation_method",
        ),
        (
            resource(
                "OS::Aodh::CompositeAlarm",
                composite_rule={"operator": "or", "rules": [{"type": "prometheus"}, {"or": [{}]}]},
            ),
            "type in each rule",
        ),
        (
            resource("OS::Magnum::ClusterTemplate", **TEMPLATE, docker_volume_size=2),
            "at least 3 GB",
        ),
        (resource("OS::Zun::Container", image="i", restart_policy="often"), "restart policy"),
        (resource("OS::Zun::Container", image="i", command="echo 'a"), "does not end"),
        (resource("OS::Manila::ShareNetwork", nova_network="n"), "no networks any more"),
    ],
    ids=lambda each: each if isinstance(each, str) else each["type"],
)
def test_an_invalid_property_is_refused_before_anything_is_made(world, it, words):
    with pytest.raises(TemplateError, match=words):
        world.up(hot({"it": it}))
    assert world.sandbox.inventory() == {}


@pytest.mark.parametrize(
    ("resources", "path", "words"),
    [
        (CLUSTER, "/clusters", "No valid host"),
        ({"it": resource("OS::Trove::Instance", **DATABASE)}, "/instances", "guest agent"),
        ({"it": resource("OS::Zun::Container", image="i")}, "/containers", "could not be pulled"),
        (
            {"it": resource("OS::Manila::Share", share_protocol="NFS", size=1)},
            "/shares",
            "No storage could be allocated",
        ),
    ],
    ids=["magnum", "trove", "zun", "manila"],
)
def test_a_failure_is_explained_and_the_next_run_repairs_it(world, resources, path, words):
    world.sandbox.faults.inject(
        Fault.ERROR_STATE, when=lambda sent: sent.is_write and sent.path.endswith(path)
    )
    assert words in world.try_up(hot(resources)).reason
    world.up(hot(resources), allow_data_loss=True)
    assert world.drift() == []
    world.down()
    assert world.sandbox.inventory().keys() <= {"security_group", "security_group_rule"}


def test_a_queue_of_someone_else_is_neither_taken_nor_deleted(world):
    template = hot({"it": resource("OS::Zaqar::Queue", name="jobs")})
    world.up(template, name="first")
    assert "exists already" in world.try_up(template).reason
    world.down()
    assert len(world.sandbox.inventory()["queue"]) == 1


def test_a_queue_is_found_past_the_first_page_and_under_a_long_name(world):
    names = [f"{number}-jobs" for number in range(12)] + ["jobs"]
    queues = {f"q{name}": resource("OS::Zaqar::Queue", name=name) for name in names}
    world.up(hot(queues | {"x" * 80: resource("OS::Zaqar::Queue")}))
    assert world.drift() == []


def test_a_workflow_that_fails_fails_its_resource(world):
    actions = {"CREATE": {"workflow": ref("flow")}}
    external = resource("OS::Mistral::ExternalResource", actions=actions)
    outcome = world.try_up(hot({"flow": workflow("std.fail"), "it": external}))
    assert "error in tasks" in outcome.reason
    world.up(hot({"flow": workflow(), "it": external}))


def test_a_workflow_may_be_given_the_name_that_was_generated_for_it(world):
    world.up(hot({"flow": workflow()}))
    before = world.ids()
    world.up(hot({"flow": workflow(name=before["flow"])}))
    assert world.ids() == before


def test_each_step_of_an_external_resource_runs_once(world):
    world.sandbox.faults.inject(
        Fault.LOST_REPLY, when=lambda sent: sent.is_write and "executions" in sent.path
    )
    actions = {step: {"workflow": ref("flow")} for step in ("CREATE", "DELETE")}
    resources = {
        "flow": workflow(output={"resource_id": "ticket-7"}),
        "it": resource("OS::Mistral::ExternalResource", actions=actions),
    }
    assert world.up(hot(resources, {"id": ref("it")})) == {"id": "ticket-7"}
    world.down()
    created, deleted = world.sandbox.call("workflow", "GET", "/v2/executions")["executions"]
    assert created["params"] == "{}"
    told = json.loads(deleted["params"])["env"]["heat_extresource_data"]
    assert told == {"resource_id": "ticket-7"}


def test_a_trigger_that_has_run_out_has_not_drifted(world):
    once = resource("OS::Mistral::CronTrigger", first_time="2099-01-01 00:00", name="once")
    once["properties"]["workflow"] = {"name": ref("flow")}
    resources = {"flow": workflow(), "it": once}
    world.up(hot(resources))
    world.sandbox.call("workflow", "DELETE", "/v2/cron_triggers/once")
    assert world.drift() == []
    assert world.up(hot(resources, {"left": attr("it", "remaining_executions")})) == {"left": 0}


def test_dropping_a_database_needs_consent_and_a_volume_does_not_shrink(world):
    def template(names, **more):
        databases = [{"name": name} for name in names]
        return hot({"it": resource("OS::Trove::Instance", databases=databases, **DATABASE | more)})

    world.up(template(["shop", "blog"]))
    [change] = world.plan(template(["shop"])).changes
    assert "data_loss" in change.harms
    with pytest.raises(TemplateError, match="cannot shrink"):
        world.plan(template(["shop", "blog"], size=1))


@pytest.mark.parametrize(("size", "held"), [(1, 2), (3, 3)])
def test_a_replica_gets_its_own_flavor_and_at_least_the_size_of_its_source(world, size, held):
    copy = resource("OS::Trove::Instance", flavor="m1.tiny", size=size, replica_of=ref("db"))
    resources = {"db": resource("OS::Trove::Instance", **DATABASE), "copy": copy}
    shown = world.up(hot(resources, {"copy": attr("copy", "show")}))["copy"]
    assert (shown["flavor"]["id"], shown["volume"]["size"]) == ("1", held)
    assert world.drift() == []


def test_a_database_gets_the_address_that_it_asks_for(world):
    def template(address):
        networks = [{"network": ref("net"), "fixed_ip": address}]
        resources = {
            "net": resource("OS::Neutron::Net"),
            "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
            "it": resource("OS::Trove::Instance", **DATABASE, networks=networks),
        }
        return hot(resources, {"host": attr("it", "hostname")})

    assert "no subnet that holds 10.8.0.7" in world.try_up(template("10.8.0.7")).reason
    assert world.up(template("10.9.0.7")) == {"host": "10.9.0.7"}


def test_a_database_finds_a_new_subnet_that_a_listing_does_not_show_yet(world):
    always = {"times": float("inf"), "seconds": 5}
    world.sandbox.faults.inject(Fault.STALE_LISTING, service="network", path="/subnets", **always)
    networks = [{"network": ref("net"), "fixed_ip": "10.9.0.7"}]
    resources = {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
        "it": resource("OS::Trove::Instance", **DATABASE, networks=networks),
    }
    assert world.up(hot(resources, {"host": attr("it", "hostname")})) == {"host": "10.9.0.7"}


def test_a_subscription_always_has_the_trust_that_zaqar_calls_with(world):
    def trust_after(**properties):
        it = resource("OS::Zaqar::Subscription", queue_name="jobs", **properties)
        options = world.up(hot({"it": it}, {"it": attr("it", "show", "options")}))["it"]
        assert world.drift() == []
        return options.get("trust_id")

    trusting = {"subscriber": "trust+https://a.invalid"}
    assert trust_after(subscriber="https://a.invalid") is None
    assert (first := trust_after(**trusting))
    assert trust_after(**trusting, options={"post_data": "{}"}) == first
    assert trust_after(**trusting, ttl=9999) not in (None, first)


def test_the_description_that_aodh_writes_for_an_empty_one_is_no_drift(world):
    world.up(hot({"it": resource("OS::Aodh::EventAlarm", description="")}))
    assert world.drift() == []


def test_an_alarm_on_a_meter_gets_a_warning_that_names_its_successors(world):
    alarm = resource("OS::Ceilometer::Alarm", meter_name="cpu_util", threshold=50)
    advice = [warning.suggestion or "" for warning in world.plan(hot({"it": alarm})).diagnostics]
    assert any("Gnocchi" in text and "Prometheus" in text for text in advice)


def test_an_action_that_aodh_forbids_is_not_blamed_on_the_token(world):
    alarm = resource("OS::Aodh::EventAlarm", alarm_actions=["log://"])
    [failure] = world.try_up(hot({"it": alarm})).failures
    assert failure.error == "Forbidden" and "log://" in failure.message


def test_a_changed_webhook_secret_is_drift_and_is_not_shown(world):
    url = "https://hooks.invalid/up?Signature="
    template = hot({"it": resource("OS::Aodh::EventAlarm", alarm_actions=[f"{url}ours"])})
    world.up(template)
    change_stored(world, "alarm", alarm_actions=[f"{url}theirs"])
    [drift] = world.drift()
    assert [change.name for change in drift.properties] == ["alarm_actions"]
    assert "Signature" not in repr(drift)
    world.up(template, repair=True)
    assert world.drift() == []


def test_a_cluster_is_resized_after_a_failed_update(world):
    def sized(count):
        it = resource("OS::Magnum::Cluster", cluster_template=ref("template"), node_count=count)
        return hot(CLUSTER | {"it": it}, {"nodes": attr("it", "node_addresses")})

    world.up(sized(1))
    world.sandbox.faults.inject(Fault.ERROR_STATE, when=lambda sent: sent.method == "PATCH")
    assert "UPDATE_FAILED" in world.try_up(sized(3)).reason
    assert len(world.up(sized(3))["nodes"]) == 3


@pytest.mark.parametrize("status", ["SHUTDOWN", "RESTART_REQUIRED"])
def test_a_database_that_needs_a_restart_is_not_updated(world, status):
    world.up(database())
    change_stored(world, "database_instance", status=status)
    with pytest.raises(TemplateError, match=f"in {status}, and cannot be updated"):
        world.up(database(size=3))


def test_a_database_without_a_volume_is_compared_and_updated(world):
    world.up(database())
    change_stored(world, "database_instance", volume=None)
    assert world.drift() == []
    world.up(database(flavor="m1.tiny"))
    with pytest.raises(TemplateError, match="no volume to resize"):
        world.up(database(flavor="m1.tiny", size=3))


def test_a_dead_database_on_a_running_server_is_broken(world):
    world.up(database())
    change_stored(world, "database_instance", operating_status="ERROR")
    assert [drift.state for drift in world.drift()] == ["broken"]


def test_a_container_takes_numbers_in_its_environment_and_an_ipv6_address(world):
    networks = [{"network": ref("net"), "fixed_ip": "2001:db8::9"}]
    resources = {
        "net": resource("OS::Neutron::Net"),
        "sub": resource(
            "OS::Neutron::Subnet", network=ref("net"), cidr="2001:db8::/64", ip_version=6
        ),
        "it": resource(
            "OS::Zun::Container", image="i", environment={"PORT": 80}, networks=networks
        ),
    }
    shown = world.up(hot(resources, {"it": attr("it", "show")}))["it"]
    assert shown["environment"] == {"PORT": "80"} and "2001:db8::9" in str(shown["addresses"])
    assert world.drift() == []


@pytest.mark.parametrize(
    ("user", "status", "is_deleted"),
    [
        ("world", "Paused", True),
        ("world", "Unknown", False),
        ("admin_world", "Unknown", True),
        ("admin_world", "Restarting", True),
    ],
)
def test_deleting_a_container_that_zun_cannot_stop(request, user, status, is_deleted):
    world = request.getfixturevalue(user)
    world.up(hot({"it": resource("OS::Zun::Container", image="i")}))
    change_stored(world, "application_container", status=status)
    outcome = world.try_down()
    assert outcome.ok if is_deleted else "only an admin can delete it" in outcome.reason


def test_a_change_to_a_lease_or_a_host_is_drift_although_no_update_repairs_it(admin_world):
    lease = {"name": "ours", "start_date": "2099-01-01 10:00", "end_date": "2099-01-02 10:00"}
    reservations = [{"resource_type": "physical:host", "min": 1, "max": 1}]
    resources = {
        "host": resource("OS::Blazar::Host", name="h", extra_capability={"gpu": "a"}),
        "lease": resource("OS::Blazar::Lease", **lease, reservations=reservations),
    }
    admin_world.up(hot(resources))
    ids, call = admin_world.ids(), admin_world.sandbox.call
    call("reservation", "PUT", f"/v1/os-hosts/{ids['host']}", {"gpu": "b"})
    later = {"name": "theirs", "end_date": "2099-01-03 10:00"}
    call("reservation", "PUT", f"/v1/leases/{ids['lease']}", later)
    drifted = {change.name for drift in admin_world.drift() for change in drift.properties}
    assert drifted == {"extra_capability", "name", "end_date"}
