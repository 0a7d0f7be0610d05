"""A guest's secret gives access to its own resource, and to nothing else."""

import asyncio
import base64
import email
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from stoker.api import server
from stoker.stacks import Stacks
from tests.api.agent import poll, polled_deployments
from tests.api.service import eventually, send
from tests.api.templates import DEPLOYMENT, SCALING, waiting
from tests.support import signalling
from tests.support.world import hot, ref, resource

AWS_WAIT = hot(
    {
        "handle": resource("AWS::CloudFormation::WaitConditionHandle"),
        "url": resource("OS::Heat::Value", value=ref("handle")),
        "wait": resource("AWS::CloudFormation::WaitCondition", Handle=ref("handle"), Timeout=600),
    }
)


def handle_of(api, stack, name="handle"):
    api.reaches(stack, name, "CREATE_COMPLETE")
    shown = api.attributes(stack, name)
    return shown["endpoint"], {"X-Auth-Token": shown["token"]}


def test_a_handles_token_signals_that_handle_and_does_nothing_else(api):
    # Only a running operation records a signal's event, so a second wait keeps it running.
    other_wait = resource("OS::Heat::WaitCondition", handle=ref("other"), timeout=600)
    other = resource("OS::Heat::WaitConditionHandle")
    stack = api.begin(waiting(other=other, other_wait=other_wait))
    url, token = handle_of(api, stack)
    other_url, other_token = handle_of(api, stack, "other")
    home = url.partition("/resources/")[0]
    for method, refused in [
        ("POST", other_url),
        ("GET", home),
        ("DELETE", home),
        ("GET", url.replace("/signal", "/metadata")),
        ("POST", url.replace(api.project_id, "another")),
        ("GET", home.partition("/stacks")[0] + "/stacks"),
    ]:
        assert send(method, refused, headers=token).status == 403
    assert send("POST", url, headers={"X-Auth-Token": token["X-Auth-Token"] + "0"}).status == 401
    assert send("POST", url, b"not a signal", token).status == 200
    assert api.get(f"{stack}/resources/handle/metadata") == {"metadata": {}}

    assert send("POST", url, {"reason": "ready"}, token).status == 200
    [event] = eventually(lambda: api.events(stack, "resource_action=SIGNAL"))
    assert event["resource_status_reason"] == "Signal: status:SUCCESS reason:ready"
    assert send("POST", other_url, {}, other_token).status == 200
    api.settles(stack, "CREATE_COMPLETE")
    api.delete(stack)
    assert send("POST", url, headers=token).status == 401


def test_a_signed_url_signals_an_aws_handle(api):
    stack = api.begin(AWS_WAIT)
    api.reaches(stack, "url", "CREATE_COMPLETE")
    url = api.attributes(stack, "url")["value"]
    signal = {"Status": "SUCCESS", "Reason": "up", "Data": "d", "UniqueId": "1"}
    assert b"SignatureDoesNotMatch" in send("PUT", url.replace("/handle?", "/wait?"), signal).body
    assert send("PUT", url.partition("?")[0], signal).status == 403
    assert send("PUT", url, {"Status": "SUCCESS"}).status == 400
    # cfn-signal's curl sends its JSON with a form's content type.
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert send("PUT", url, json.dumps(signal).encode(), form).json == {
        "resource": "handle",
        "metadata": {"1": {"Status": "SUCCESS", "Reason": "up", "Data": "d"}},
    }
    api.settles(stack, "CREATE_COMPLETE")


def test_the_reply_to_a_signal_repeats_only_the_newest_signals(api):
    stack = api.begin(AWS_WAIT)
    api.reaches(stack, "url", "CREATE_COMPLETE")
    url, ids = api.attributes(stack, "url")["value"], [str(n) for n in range(12)]
    signal = {"Status": "SUCCESS", "Reason": "up", "Data": "d"}
    replies = [send("PUT", url, signal | {"UniqueId": id}).json for id in ids]
    assert list(replies[9]["metadata"]) == ids[:10]
    assert list(replies[11]["metadata"]) == ids[2:]
    as_user = api("PUT", url.partition("?")[0], signal | {"UniqueId": "last"})
    assert list(as_user.json["metadata"]) == [*ids[3:], "last"]
    assert list(api.get(f"{stack}/resources/handle/metadata")["metadata"]) == [*ids, "last"]
    api.settles(stack, "CREATE_COMPLETE")


def test_guests_are_given_the_public_endpoint_or_the_operators_url(service):
    server.advertise(service.sandbox, "https://cloud.example/heat")
    api = service.client()
    assert handle_of(api, api.begin(waiting()))[0].startswith("https://cloud.example/heat/v1/")
    service.start(guest_url="http://guests.example:8004")
    assert handle_of(api, api.begin(waiting(), "two"))[0].startswith(
        "http://guests.example:8004/v1"
    )


def test_an_agent_polls_for_its_deployment_and_answers_it(api):
    stack = api.begin(DEPLOYMENT)
    api.reaches(stack, "server", "CREATE_COMPLETE")
    cfn = api.get(f"{stack}/resources/server/metadata")["metadata"]["os-collect-config"]["cfn"]
    [deployment] = eventually(lambda: polled_deployments(cfn))
    assert poll(cfn, LogicalResourceId="config").status == 403
    assert poll(cfn, Action="ListStacks").status == 403
    inputs = {each["name"]: each["value"] for each in deployment["inputs"]}
    assert send("POST", inputs["deploy_signal_id"], {"result": "done"}).status == 200
    api.settles(stack, "CREATE_COMPLETE")
    assert api.outputs(stack) == {"result": "done"}


def test_a_webhook_scales_on_the_trust_and_keeps_its_cooldown(service, api):
    stack = api.create(SCALING)
    hooks = api.outputs(stack)
    service.revoke(api)
    api = service.client()

    def call(name, body=None):
        assert send("POST", hooks[name], body).status == 200
        eventually(lambda: not service.app.jobs.unfinished())
        return api.outputs(stack)["size"], len(service.objects("network"))

    assert call("grow", {"current": "ok"}) == (1, 1)
    assert call("grow_and_rest", {"current": "alarm"}) == (2, 2)
    assert call("grow") == (2, 2)


def test_a_user_can_signal_a_policy_up_to_the_groups_limit(service, api):
    stack = api.create(SCALING)
    for size in (2, 3, 3):
        api("POST", f"{stack}/resources/grow/signal", status=200)
        api.settles(stack, "UPDATE_COMPLETE")
        assert len(api.resources(api.nested(stack, "group"))) == size


def application_credential_client(service, api):
    path = f"/v3/users/{api.user_id}/application_credentials"
    made = service.sandbox.call(
        "identity", "POST", path, {"application_credential": {"name": "ci"}}
    )
    proof = {key: made["application_credential"][key] for key in ("id", "secret")}
    identity = {"methods": ["application_credential"], "application_credential": proof}
    return service.signed_in({"auth": {"identity": identity}})


def test_a_caller_who_cannot_create_a_trust_still_gets_a_stack(service, api):
    robot = application_credential_client(service, api)
    stack = robot.create(SCALING)
    refusal = send("POST", robot.outputs(stack)["grow"])
    assert (refusal.status, b"no trust" in refusal.body) == (400, True)

    api("PATCH", stack, {}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert send("POST", robot.outputs(stack)["grow"]).status == 200
    eventually(lambda: len(service.objects("network")) == 2)


def test_a_stack_keeps_only_its_last_users_trust(service, api):
    stack = api.create(hot({}))
    [first] = service.objects("trust")
    api.update(stack, hot({}))
    assert service.objects("trust") == [first]
    colleague = service.user_with("member")
    colleague.update(stack, hot({}))
    eventually(
        lambda: [e["trustor_user_id"] for e in service.objects("trust")] == [colleague.user_id]
    )
    api.delete(stack)
    eventually(lambda: not service.objects("trust"))


def test_up_listens_for_its_guests(tmp_path):
    template = waiting(
        command=resource("OS::Heat::Value", value={"get_attr": ["handle", "curl_cli"]})
    )
    (tmp_path / "main.yaml").write_text(json.dumps(template))
    words = "up demo -t main.yaml --sandbox --yes --listen 127.0.0.1:0"
    with subprocess.Popen([sys.executable, "-m", "stoker", *words.split()], cwd=tmp_path) as up:
        try:
            store = Stacks().state.store
            [stack] = eventually(store.stacks)
            [told] = eventually(
                lambda: [e for e in store.instances(stack.id, path="command") if e.was_created]
            )
            curl = shlex.split(told.properties["value"].value)
            url, token = curl[-1], dict([curl[curl.index("-H") + 1].split(": ")])
            assert send("GET", url.partition("/stacks")[0] + "/stacks", headers=token).status == 403
            assert send("POST", url, headers=token).status == 200
            assert up.wait(60) == 0
        finally:
            up.kill()


def test_one_users_template_never_runs_on_anothers_trust(service, api):
    colleague = service.user_with("member")
    stack = colleague.create(SCALING)

    def trustors():
        eventually(lambda: not service.app.jobs.unfinished())
        return [each["trustor_user_id"] for each in service.objects("trust")]

    api.act(stack, "check", "CHECK_COMPLETE")
    eventually(lambda: len(trustors()) == 1)
    assert trustors() == [colleague.user_id]
    application_credential_client(service, api).update(stack, SCALING)
    refusal = send("POST", api.outputs(stack)["grow"])
    assert (refusal.status, b"no trust" in refusal.body) == (400, True)
    eventually(lambda: not trustors())


def test_a_no_signal_deployment_can_be_fetched_after_the_stack_is_complete(api):
    template = json.loads(json.dumps(DEPLOYMENT))
    template["resources"]["deployment"]["properties"]["signal_transport"] = "NO_SIGNAL"
    stack = api.create(template)
    cfn = api.get(f"{stack}/resources/server/metadata")["metadata"]["os-collect-config"]["cfn"]
    assert len(polled_deployments(cfn)) == 1


def test_servers_that_signal_through_swift_do_not_share_an_object(service, api):
    stack = api.begin(signalling.signalled("swift_endpoint", 3, servers=3))
    eventually(lambda: len(service.objects("server")) == 3)
    urls = [
        base64.b64decode(it["user_data"]).decode().split()[-1] for it in service.objects("server")
    ]
    assert len({url.partition("?")[0] for url in urls}) == 3
    for url in urls:
        assert asyncio.run(service.sandbox.send("PUT", url, {}, b"{}"))[0] == 201
    api.settles(stack, "CREATE_COMPLETE")


def test_signals_that_would_share_an_object_in_swift_come_to_the_service(service, api):
    stack = api.begin(signalling.signalled("swift_endpoint", 6, servers=1))
    eventually(lambda: len(service.objects("server")) == 1)
    url = base64.b64decode(service.objects("server")[0]["user_data"]).decode().split()[-1]
    assert service.objects("container") == []

    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda id: send("PUT", url, {"id": id}), range(6))
        assert {reply.status for reply in replies} == {200}
    api.settles(stack, "CREATE_COMPLETE")


def test_a_server_is_given_nothing_to_run_for_a_cloud_config(service, api, tmp_path):
    machine = signalling.server(
        user_data_format="HEAT_CFNTOOLS", user_data=f"#cloud-config\ntouch {tmp_path}/ran\n"
    )
    api.create(hot({"server": machine}))
    message = email.message_from_bytes(base64.b64decode(service.objects("server")[0]["user_data"]))
    parts = {it.get_filename(): it.get_payload(decode=True) for it in message.get_payload()}
    for folder in ("lib/heat-cfntools", "log"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "lib/heat-cfntools/cfn-userdata").write_bytes(parts["cfn-userdata"])
    wrapper = parts["loguserdata.py"].decode().replace("/var/", f"{tmp_path}/")
    assert "not executable" in subprocess.check_output(["sh", "-c", wrapper], text=True)
    assert not (tmp_path / "ran").exists()
