"""Tokens, roles, projects, limits, and malformed requests."""

import json
import re
import socket
import threading
from urllib.parse import urlsplit

import pytest

from stoker.api.users import ROUTES
from stoker.sandbox import Fault
from stoker.service import accept
from tests.api.service import eventually, send
from tests.api.templates import SCALING, server, simple, waiting
from tests.support.world import attr, hot, ref, resource

ODD = [None, True, -1, 10**30, 1.5, "", "x", "\0", [], [[]], {}, {"x": {}}, {"name": []}]
BODY_KEYS = [
    *("stack_name", "template", "template_url", "environment", "environment_files", "files"),
    *("files_container", "parameters", "clear_parameters", "timeout_mins", "disable_rollback"),
    *("tags", "converge", "adopt_stack_data"),
]


def stack_with_every_route(api):
    """A stack, and a real value for every part of a route."""
    stack = api.create(simple())
    snapshot = api("POST", f"{stack}/snapshots", {}, 200).json["id"]
    api.settles(stack, "SNAPSHOT_COMPLETE")
    config = api("POST", "/software_configs", {"config": "x"}).json["software_config"]["id"]
    made = api("POST", "/software_deployments", {"config_id": config, "server_id": "s"})
    ids = {"snapshots": snapshot, "software_configs": config}
    ids["software_deployments"] = made.json["software_deployment"]["id"]
    parts = {
        **dict.fromkeys(["stack_name", "name"], "demo"),
        "stack_id": stack.rpartition("/")[2],
        "resource_name": "it",
        "event_id": api.events(stack, "resource_name=it")[0]["id"],
        "key": "said",
        "part": "events",
        "server_id": "s",
    }

    def routes(project):
        for route in ROUTES.all:
            id = next((id for kind, id in ids.items() if kind in route.name), "")
            path = route.name.format(**parts, id=id, project=project)
            yield from ((route, method, api.url + path) for method in route.methods)

    return stack, routes


def test_every_route_takes_a_token_a_role_and_the_right_project(service, api):
    stack, routes = stack_with_every_route(api)
    stranger, reader = service.client("lab-alt"), service.user_with("reader")
    nobody = service.user_with("heat_stack_user", "nobody")
    for route, method, url in routes(api.project_id):
        refused = 403 if re.search("/v1($|/signal|/waitcondition)", url) else 401
        assert send(method, url).status == refused, url
        assert send(method, url, headers={"X-Auth-Token": "wrong"}).status == refused, url
        assert nobody(method, url).status == 403, url
        if "{project}" in route.name:
            assert stranger(method, url).status == 403, url
        if method != "GET" and route.name != "/v1":
            assert reader(method, url, {}).status == 403, url
    for route, method, url in routes(stranger.project_id):
        if re.search("{stack_id}|stacks/{name}|{id}", route.name):
            body = {"check": None} if url.endswith("actions") else {"mark_unhealthy": True}
            response = stranger(method, url, body)
            assert response.status == 404 or b"could not be found" in response.body, url
    assert stranger.names() == stranger.get("/software_configs")["software_configs"] == []
    assert stranger.get("/software_deployments/metadata/s") == {"metadata": []}
    assert reader.outputs(stack) == {"said": "one"}
    assert api.show(stack)["stack_status"] == "SNAPSHOT_COMPLETE"


def test_a_clouds_own_roles_can_count_as_member_and_reader(service):
    for name in ("Stack_Owner", "auditor", "billing"):
        role = {"role": {"name": name}}
        service.sandbox.call("identity", "POST", "/v3/roles", role, cloud="lab-admin")
    service.start(member_roles={"stack_OWNER"}, reader_roles={"auditor"})
    owner, auditor, other = (
        service.user_with(role, role) for role in ("Stack_Owner", "auditor", "billing")
    )
    key = resource("OS::Heat::RandomString")
    stack = owner.create(hot({"key": key}, {"key": attr("key", "value")}))
    assert owner.outputs(stack) != auditor.outputs(stack) == {"key": "******"}
    assert auditor("DELETE", stack).status == 403
    refusal = other("GET", stack, status=403).message
    assert "Your roles are billing." in refusal
    assert "--reader-role" in refusal
    owner.delete(stack)


def test_a_reader_is_not_shown_secrets(service, api):
    stack = api.create(
        hot({"key": resource("OS::Heat::RandomString")}, {"key": attr("key", "value")})
    )
    reader = service.user_with("reader")
    assert api.attributes(stack, "key") == {"value": api.outputs(stack)["key"]}
    assert reader.attributes(stack, "key") == {"value": "******"}
    assert reader("GET", f"{stack}/export").status == 403


def test_no_route_gives_a_reader_a_guests_secret_or_a_hidden_parameter(service, api):
    pin = {"get_param": "pin"}
    script = {"list_join": [" ", [attr("handle", "curl_cli"), pin]]}
    inputs = [{"name": "pin", "default": pin}]
    resources = SCALING["resources"] | {
        "handle": resource("OS::Heat::WaitConditionHandle"),
        "aws": resource("AWS::CloudFormation::WaitConditionHandle"),
        "url": resource("OS::Heat::Value", value=ref("aws")),
        "server": server(user_data_format="SOFTWARE_CONFIG"),
        "config": resource(
            "OS::Heat::SoftwareConfig", config=script, inputs=inputs, options={"pin": pin}
        ),
        "deploy": resource(
            "OS::Heat::SoftwareDeployment",
            server=ref("server"),
            config=ref("config"),
            input_values={"again": pin},
        ),
    }
    template = hot(resources, parameters={"pin": {"type": "string", "hidden": True}})
    stack = api.begin(template, parameters={"pin": "open-sesame"})
    for name in resources.keys() - {"deploy"}:
        api.reaches(stack, name, "CREATE_COMPLETE")
    [deployment] = eventually(lambda: api.get("/software_deployments")["software_deployments"])
    paths = [
        *(stack + part for part in ("", "/resources?with_detail=true", "/environment", "/files")),
        *(f"{stack}/resources/{name}/metadata" for name in resources),
        *(e["links"][0]["href"] for e in api.events(stack) if e["resource_name"] in resources),
        *(f"/software_configs/{e['id']}" for e in api.get("/software_configs")["software_configs"]),
        "/software_deployments",
        f"/software_deployments/{deployment['id']}",
        f"/software_deployments/metadata/{deployment['server_id']}",
    ]
    secrets = {"open-sesame", "Signature=", api.attributes(stack, "handle")["token"]}

    def seen_by(client):
        pages = {path: json.dumps(client.get(path)) for path in paths}
        return {(each, path) for each in secrets for path in paths if each in pages[path]}

    assert {secret for secret, _ in seen_by(api)} == secrets
    assert seen_by(service.user_with("reader")) == set()
    api.delete(stack)


def test_a_reader_is_not_shown_an_environment_file_that_is_no_longer_used(service, api):
    template = hot({}, parameters={"pin": {"type": "string", "hidden": True}})
    files = {"env.yaml": "parameters: {pin: '4711'}", "inner.yaml": json.dumps(template)}
    stack = api.create(template, files=files, environment_files=["env.yaml"])
    api("PATCH", stack, {}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.get(f"{stack}/files") == files
    assert list(service.user_with("reader").get(f"{stack}/files")) == ["inner.yaml"]


def test_an_admin_sees_every_project_and_acts_on_the_stacks_trust(service, api):
    stack, admin = (
        api.create(hot({"net": resource("OS::Neutron::Net")})),
        service.client("lab-admin"),
    )
    assert api("GET", "/stacks?global_tenant=true").status == api("GET", "/services").status == 403
    assert admin.get("/services")["services"][0]["status"] == "up"
    [listed] = admin.get("/stacks?global_tenant=true")["stacks"]
    assert listed["project"] == api.project_id
    admin.update(stack, hot({"other": resource("OS::Neutron::Net")}))
    assert [each["project_id"] for each in service.objects("network")] == [api.project_id]
    admin.delete(stack)


def test_a_token_is_cached_only_briefly(service, api):
    def validations():
        return sum(
            e.path == "/v3/auth/tokens" and e.method == "GET" for e in service.sandbox.requests
        )

    api.names(), api.names()
    assert validations() == 1
    service.start(token_cache_seconds=0.05)
    api.names()
    service.revoke(api)
    eventually(lambda: api("GET", "/stacks").status == 401)


def test_a_keystone_that_is_down_is_not_a_bad_token(service, api):
    service.sandbox.faults.inject(Fault.REFUSED, service="identity")
    assert [api("GET", "/stacks").status for _ in range(2)] == [503, 200]


def test_limits_give_clear_refusals(service, api):
    service.start(max_stacks=2, max_operations=1, max_body_bytes=2000)
    body = {"stack_name": "more", "template": hot({})}
    assert api("POST", "/stacks", {**body, "padding": "x" * 2000}).status == 413
    idle = api.create(hot({}), "idle")
    eventually(lambda: not service.app.jobs.unfinished())
    busy = api.begin(waiting(), "busy")
    assert api("PUT", idle, body).error == (429, "TooManyRequests")
    assert "maximum stacks per tenant, 2" in api("POST", "/stacks", body, 400).message
    service.client("lab-alt").create(hot({}))
    api.delete(busy)


def test_software_configs_and_deployments_are_limited_per_project(service, api):
    service.start(max_software_configs=1, max_software_deployments=1)
    api.create(hot({name: resource("OS::Heat::SoftwareConfig") for name in "ab"}))
    config = api("POST", "/software_configs", {}, 200).json["software_config"]["id"]
    fields = {"config_id": config, "server_id": "s"}
    made = api("POST", "/software_deployments", fields, 200).json["software_deployment"]
    for path in ("/software_configs", "/software_deployments"):
        assert api("POST", path, fields).error == (400, "RequestLimitExceeded")
    service.client("lab-alt")("POST", "/software_configs", {}, 200)
    api("DELETE", f"/software_deployments/{made['id']}", status=204)
    api("POST", "/software_deployments", fields, 200)


def test_one_projects_slow_requests_do_not_hold_up_anothers(service, api, monkeypatch):
    release, entered, create = threading.Event(), threading.Semaphore(0), accept.create

    def slow(app, caller, *rest):
        if caller.project_id == api.project_id:
            entered.release()
            release.wait(60)
        return create(app, caller, *rest)

    monkeypatch.setattr(accept, "create", slow)
    threads = [threading.Thread(target=api.begin, args=[hot({}), f"s{n}"]) for n in range(10)]
    for thread in threads:
        thread.start()
    try:
        assert all(entered.acquire(timeout=30) for _ in range(8))
        service.client("lab-alt").create(simple())
        assert send("GET", f"{service.url}/healthcheck").status == 200
    finally:
        release.set()
        for thread in threads:
            thread.join()


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"7", b"\xff\xfe", b'{"a": NaN}', b'{"name": "\\ud800"}', b"[" * 100_000],
    ids=lambda body: repr(body[:12]),
)
def test_a_malformed_body_is_refused(api, body):
    for path in ("/stacks", "/validate", "/software_configs", "/software_deployments"):
        assert api("POST", path, body).status == 400


def test_malformed_http_is_refused(service, api):
    home, token = f"/v1/{api.project_id}".encode(), f"X-Auth-Token: {api.token}\r\n".encode()
    heads = [
        b"GET /v1/\xff\xfe HTTP/1.1\r\n" + token,
        b"GET " + home + b"/stacks/a%0Ab%00/%2F HTTP/1.1\r\n" + token,
        b"GET " + home + b"/stacks HTTP/1.1\r\nX-Auth-Token: \xff\r\n",
        b"GET " + home + b"/stacks HTTP/1.1\r\nX-Auth-Token: stoker_\xff\r\n",
        b"GET /v1/?Signature=%ff&AWSAccessKeyId=%00 HTTP/1.1\r\nX-Other: \xff\r\n",
        b"GET /v1/ HTTP/1.1\r\nAuthorization: AWS4-HMAC-SHA256 Credential=\xff/\r\n",
        b"GET /v1/?" + b"a=b&" * 3000 + b" HTTP/1.1\r\n",
        b"POST " + home + b"/stacks HTTP/1.1\r\nContent-Encoding: gzip\r\n" + token,
        b"PURGE " + home + b"/stacks HTTP/1.1\r\n" + token,
    ]
    for head in heads:
        with socket.create_connection(("127.0.0.1", urlsplit(service.url).port)) as connection:
            connection.sendall(head + b"Host: [\xff\r\nContent-Length: 4\r\n\r\nnope")
            assert connection.recv(12).split()[1].startswith(b"4"), head[:80]


def test_no_value_of_any_field_or_parameter_gives_a_500(api):
    stack, routes = stack_with_every_route(api)
    base = {"stack_name": "other", "template": simple()}
    for odd in ODD:
        for key in BODY_KEYS:
            assert api("PATCH", f"{stack}/preview", {**base, key: odd}).status < 500, (key, odd)
        for key in ("resources", "environment", "files", "template"):
            adopting = {"template": simple(), "resources": {"it": odd}, key: odd}
            body = {"stack_name": "demo", "adopt_stack_data": adopting}
            assert api("POST", "/stacks", body).status < 500, (key, odd)
        for key in ("name", "group", "config", "inputs", "outputs", "options"):
            assert api("POST", "/software_configs", {key: odd}).status < 500, (key, odd)
        fields = dict.fromkeys(["config_id", "server_id", "input_values", "status"], odd)
        assert api("POST", "/software_deployments", fields).status < 500, odd
    names = "limit marker sort_dir sort_keys nested_depth name with_attr template_type show_nested"
    for _, method, url in routes(api.project_id):
        for odd in ("-1", "%00", "%ff%5B", "9" * 40) if method == "GET" else ():
            query = "&".join(f"{name}={odd}" for name in names.split())
            assert api("GET", f"{url}?{query}").status < 500, (url, odd)
            assert api("GET", f"{url}{odd}").status < 500, (url, odd)
