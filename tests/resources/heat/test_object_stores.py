"""Guests get a URL that the object store accepts, or the user is told to use a listener."""

import json
from contextlib import closing

import pytest

from stoker.stacks import TemplateError
from tests.support.guests import LISTENER, Agent, Guests
from tests.support.object_stores import on_each_gateway
from tests.support.projects import own_project
from tests.support.signalling import server, signalled
from tests.support.world import World, attr, hot, ref, resource, unique_name

KEY, SECOND_KEY = "x-account-meta-temp-url-key", "x-account-meta-temp-url-key-2"
HANDLE = hot(
    {"handle": resource("OS::Heat::WaitConditionHandle")},
    {"curl": attr("handle", "curl_cli"), "url": attr("handle", "endpoint")},
)


@pytest.fixture(
    params=[
        "sandbox",
        *(
            pytest.param(name, marks=[pytest.mark.lab, pytest.mark.ceph])
            for name in ("default", "versioned")
        ),
    ]
)
def ceph(request, lab_clouds):
    """A new project on Ceph's gateway, or on the sandbox's imitation of it."""
    if request.param == "sandbox":
        world = request.getfixturevalue("world")
        world.sandbox.assume("trait", "ceph_gateway")
        yield world
        return
    with (
        own_project(lab_clouds.parent / f"ceph/clouds-{request.param}.yaml") as project,
        closing(World(cloud=project.cloud, name=unique_name())) as world,
    ):
        yield world
        if world.stacks.list():
            world.down()


def cloud_of(world):
    return world.run(world.stacks._workspace.connect())


def on_account(world, method, **arguments):
    return world.run(cloud_of(world).request("object-store", method, "", **arguments))


def account_keys(world):
    return {name: key for name, key in on_account(world, "HEAD").headers.items() if KEY in name}


def put(world, url, body):
    transport = cloud_of(world).transport
    return world.run(transport.send("PUT", url, {}, json.dumps(body).encode()))[0]


def intercept(world, status, wanted):
    """Answer the requests that `wanted(method, url)` picks with this status."""
    send = world.sandbox.send

    async def intercepted(method, url, headers, body):
        return (status, {}, b"") if wanted(method, url) else await send(method, url, headers, body)

    world.sandbox.send = intercepted


def test_handles_share_one_new_account_key(ceph):
    handles = {name: resource("OS::Heat::SwiftSignalHandle") for name in "abc"}
    urls = ceph.up(hot(handles, {name: attr(name, "endpoint") for name in handles}))
    assert [put(ceph, url, {}) for url in urls.values()] == [201] * 3
    assert account_keys(ceph).keys() == {SECOND_KEY}
    assert ceph.drift() == []
    ceph.down()
    assert not on_account(ceph, "GET", query={"format": "json"}).json


@pytest.mark.parametrize("names", [[KEY], [SECOND_KEY], [KEY, SECOND_KEY]])
def test_an_account_key_that_exists_is_used_and_kept(ceph, names):
    keys = {name: f"their {name}" for name in names}
    on_account(ceph, "POST", headers=keys)
    assert put(ceph, ceph.up(HANDLE)["url"], {"id": "app", "data": "up"}) == 201
    assert json.loads(ceph.up(signalled("endpoint", 1))["data"]) == {"app": "up"}
    ceph.down()
    assert account_keys(ceph) == keys


def test_a_changed_account_key_is_drift_that_a_replacement_mends(ceph):
    url = ceph.up(HANDLE)["url"]
    on_account(ceph, "POST", headers={SECOND_KEY: "rotated"})
    assert put(ceph, url, {}) == 403
    [drift] = ceph.drift()
    assert "--replace handle" in str(drift.obstacles)
    assert put(ceph, ceph.up(HANDLE, replace=["handle"])["url"], {}) == 201
    assert account_keys(ceph) == {SECOND_KEY: "rotated"}


def test_a_handles_lost_container_is_created_again_under_the_same_url(world):
    outputs = world.up(HANDLE)
    [container] = world.sandbox.inventory()["container"]
    path = f"/{container['name']}"
    for entry in world.sandbox.inventory().get("object", ()):
        world.run(cloud_of(world).request("object-store", "DELETE", f"{path}/{entry['name']}"))
    world.run(cloud_of(world).request("object-store", "DELETE", path))
    assert world.changes(HANDLE) == {"handle": "update"}
    assert world.up(HANDLE) == outputs
    assert put(world, outputs["url"], {"status": "SUCCESS"}) == 201


def test_a_containers_settings_are_not_drift(ceph):
    settings = {"X-Container-Read": ".r:*,.rlistings", "X-Container-Meta": {"my_key": "v"}}
    bucket = resource("AWS::S3::Bucket", AccessControl="PublicRead")
    ceph.up(hot({"box": resource("OS::Swift::Container", **settings), "bucket": bucket}))
    assert ceph.drift() == []


def test_a_public_container_can_be_made_private(ceph):
    acls = {"X-Container-Read": ".r:*,.rlistings", "X-Container-Write": "*:*"}
    url = ceph.up(
        hot({"box": resource("OS::Swift::Container", **acls)}, {"it": attr("box", "WebsiteURL")})
    )["it"]
    transport = cloud_of(ceph).transport
    assert ceph.run(transport.send("GET", f"{url}/absent", {}, None))[0] == 404
    ceph.up(hot({"box": resource("OS::Swift::Container")}))
    assert ceph.run(transport.send("GET", f"{url}/absent", {}, None))[0] in (401, 403)
    assert ceph.drift() == []


@pytest.mark.lab
@on_each_gateway
def test_a_signal_counts_once_when_a_later_signal_replaces_it(lab_world):
    """Without an ID, a signal that was read again from its archived version would count twice."""
    url = lab_world.up(HANDLE)["url"]
    for count in range(1, 9):
        assert put(lab_world, url, {}) == 201
        assert len(json.loads(lab_world.up(signalled("curl_cli", count))["data"])) == count


@pytest.mark.parametrize("swift_data", [{}, {"container": "theirs"}])
def test_an_agent_is_deployed_to_through_the_gateway(world, swift_data):
    world.sandbox.assume("trait", "ceph_gateway")
    guests = Guests(world, None)
    resources = {"machine": resource("OS::Heat::DeployedServer", deployment_swift_data=swift_data)}
    agent = Agent(
        guests, world.up(hot(resources, {"it": attr("machine", "os_collect_config")}))["it"]
    )
    resources["step"] = resource("OS::Heat::SoftwareDeployment", server=ref("machine"))
    assert guests.during(world.up_coroutine(hot(resources)), agent).ok
    assert agent.actions == ["CREATE"]
    world.down()
    assert world.sandbox.inventory() == {}


def test_a_conflict_while_the_gateway_creates_the_account_passes(world):
    conflicts = iter([True, True])
    intercept(world, 409, lambda _, url: "/AUTH_" in url and next(conflicts, False))
    assert put(world, world.up(HANDLE)["url"], {}) == 201


def test_swift_needs_no_account_key_even_if_it_hides_its_info(world):
    intercept(world, 403, lambda _, url: url.endswith("/info"))
    assert put(world, world.up(HANDLE)["url"], {}) == 201
    assert account_keys(world) == {}
    assert [each["name"] for each in world.sandbox.inventory()["object"]] == ["signal"]


@pytest.mark.parametrize("reason", ["has no temporary URLs", "may not use the object store"])
def test_the_plan_refuses_an_object_store_that_guests_cannot_use(world, reason):
    if "URLs" in reason:
        world.sandbox.assume("trait", "no_temp_urls")
    else:
        intercept(world, 403, lambda _, url: "/AUTH_" in url)
    with pytest.raises(TemplateError, match=reason) as refusal:
        world.try_up(HANDLE)
    assert "--listen" in refusal.value.diagnostics[0].suggestion
    assert world.sandbox.inventory() == {}
    world.up(hot({"only_cloud_init": server(user_data_format="SOFTWARE_CONFIG")}))


def test_a_url_that_fails_its_trial_is_not_handed_out(world):
    intercept(world, 401, lambda _, url: "temp_url_sig" in url)
    [failure] = world.try_up(HANDLE).failures
    assert "refuses every temporary URL" in str(failure)
    assert "--listen" in str(failure)
    assert world.sandbox.inventory() == {}
    Guests(world).listen(LISTENER, temporary=True)
    assert world.up(HANDLE)["url"].startswith(LISTENER)


@pytest.mark.parametrize("store", ["refuses the trial", "keeps no versions"])
def test_the_service_takes_the_signals_that_the_object_store_would_lose(world, listener, store):
    if store == "keeps no versions":
        world.sandbox.assume("trait", "ceph_gateway")
    else:
        intercept(world, 401, lambda _, url: "temp_url_sig" in url)
    handle = {"handle": resource("OS::Heat::SwiftSignalHandle")}
    assert world.up(hot(handle, {"url": attr("handle", "endpoint")}))["url"].startswith(LISTENER)
    assert world.sandbox.inventory() == {}
