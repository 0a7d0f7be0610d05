"""Reading credentials as the `openstack` client does, and what Keystone is then asked."""

import asyncio
import subprocess
import sys

import pytest
import yaml

from stoker.cloud import connect
from stoker.cloud.settings import CloudSettings
from stoker.model import errors
from stoker.model.clock import run_virtual
from tests.cloud.scripted import AUTH, BARE_404, ScriptedTransport, token_body

DEFAULT = {"id": "default"}


@pytest.fixture
def clouds(tmp_path, monkeypatch):
    path = tmp_path / "clouds.yaml"
    path.write_text(yaml.safe_dump({"clouds": {"one": {"auth": AUTH}, "two": {"auth": AUTH}}}))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(path))
    return path


def sign_in(cloud=None, transport=None):
    transport = transport or ScriptedTransport()
    connection = run_virtual(connect(cloud, transport=transport))
    return connection, transport.sign_ins[0]


def set_variables(monkeypatch, **variables):
    for key, value in variables.items():
        monkeypatch.setenv(f"OS_{key.upper()}", value)


def test_a_password_in_the_default_domain():
    user = {"name": "u", "domain": DEFAULT, "password": "s3cret"}
    assert sign_in({"auth": AUTH})[1] == {
        "identity": {"methods": ["password"], "password": {"user": user}},
        "scope": {"project": {"name": "p", "domain": DEFAULT}},
    }


def test_a_trust_is_the_whole_scope():
    asked = sign_in({"auth": AUTH | {"trust_id": "t"}})[1]
    assert asked["scope"] == {"OS-TRUST:trust": {"id": "t"}}


def test_an_application_credential_takes_no_scope():
    auth = AUTH | {"application_credential_name": "n", "application_credential_secret": "x"}
    credential = {"name": "n", "secret": "x", "user": {"name": "u", "domain": DEFAULT}}
    assert sign_in({"auth": auth, "auth_type": "v3applicationcredential"})[1] == {
        "identity": {"methods": ["application_credential"], "application_credential": credential}
    }


def test_variables_alone(clouds, monkeypatch):
    set_variables(monkeypatch, **AUTH, user_domain_name="D", interface="internal")
    connection, asked = sign_in()
    assert asked["identity"]["password"]["user"]["domain"] == {"name": "D"}
    assert connection.endpoint("network") == "http://internal.network"


def test_variables_change_the_project_and_region_of_a_named_cloud_but_not_its_user(
    clouds, monkeypatch
):
    set_variables(monkeypatch, cloud="two", username="x", password="x")
    set_variables(monkeypatch, project_name="other", region_name="Two")
    connection, asked = sign_in(
        transport=ScriptedTransport(token=token_body(regions=("One", "Two")))
    )
    assert asked["identity"]["password"]["user"]["password"] == "s3cret"
    assert asked["identity"]["password"]["user"]["name"] == "u"
    assert asked["scope"]["project"]["name"] == "other"
    assert (connection.name, connection.region) == ("two", "Two")


def test_a_variable_supplies_a_password_that_the_file_leaves_out(clouds, monkeypatch):
    clouds.write_text(clouds.read_text().replace("password", "unused"))
    set_variables(monkeypatch, password="{other}")
    assert sign_in("one")[1]["identity"]["password"]["user"]["password"] == "{other}"


def test_secure_yaml_and_a_password_that_looks_like_a_number(clouds, tmp_path, monkeypatch):
    secure = tmp_path / "secure.yaml"
    secure.write_text("clouds: {one: {auth: {password: 1234}}}")
    monkeypatch.setenv("OS_CLIENT_SECURE_FILE", str(secure))
    assert sign_in("one")[1]["identity"]["password"]["user"]["password"] == "1234"


@pytest.mark.parametrize(
    ("name", "text", "words", "hint"),
    [
        (None, None, "No cloud is configured. clouds.yaml has: one, two", "--sandbox"),
        ("three", None, "no cloud 'three'", "one, two"),
        ("one", "clouds:\n  one:\n    password: s3cret: x\n", "clouds.yaml:3", "YAML"),
        ("one", "clouds: {one: {auth_type: none}}", "skips Keystone", "auth_type"),
        ("one", "clouds: {one: {interface: {a: b}}}", "`interface` must be", "clouds.yaml"),
        ("one", "clouds: [one]", "clouds.yaml", "mapping"),
        ("one", "clouds: {one: {auth: {auth_url: keystone}}}", "not a web address", "https://"),
        ("one", "clouds: {one: {auth: {auth_url: 'http://k', username: u}}}", "no password", "OS_"),
        ("one", "clouds: {one: {auth_type: magic, auth: {auth_url: 'http://k'}}}", "magic", "auth"),
    ],
)
def test_bad_settings(clouds, name, text, words, hint):
    if text:
        clouds.write_text(text)
    with pytest.raises(errors.StokerError, match=words) as caught:
        sign_in(name)
    assert hint in caught.value.hint
    assert "s3cret" not in caught.value.message


def test_a_wrong_password_is_tried_once():
    transport = ScriptedTransport()
    transport.keystone = (401, {"error": {"message": "The request requires authentication."}})
    with pytest.raises(errors.AuthenticationFailed, match="Cannot sign in") as caught:
        sign_in({"auth": AUTH}, transport)
    assert "password" in caught.value.hint
    assert len(transport.sign_ins) == 1


def test_credentials_with_no_project():
    with pytest.raises(errors.AuthenticationFailed, match="no project"):
        sign_in({"auth": AUTH}, ScriptedTransport(token={"token": {"user": {"id": "u1"}}}))


@pytest.mark.parametrize(
    ("keystone", "options", "seconds"),
    [
        (ConnectionRefusedError(), {}, 10),
        (BARE_404, {}, 10),
        (ConnectionRefusedError(), {"ready_timeout": 300}, 300),
        (lambda _: asyncio.sleep(999), {}, 131),
    ],
)
def test_how_long_the_first_sign_in_is_tried(keystone, options, seconds):
    transport = ScriptedTransport(BARE_404)
    transport.keystone = keystone

    async def main():
        with pytest.raises(errors.NotReady, match="http://identity/v3") as caught:
            await connect({"auth": AUTH}, transport=transport, **options)
        assert "auth_url" in caught.value.hint
        return asyncio.get_running_loop().time()

    assert run_virtual(main()) == pytest.approx(seconds, abs=1)


def test_a_slow_keystone_is_waited_for():
    assert sign_in({"auth": AUTH}, ScriptedTransport(latency=90))[0].project_id == "p1"


def test_keystone_is_found_at_the_path_in_its_version_document():
    link = {"rel": "self", "href": "http://identity/v3/"}
    document = (300, {"versions": {"values": [{"id": "v3.14", "links": [link]}]}})
    transport = ScriptedTransport(lambda r: document if r.method == "GET" else BARE_404)
    entry = {"auth": AUTH | {"auth_url": "http://identity/old"}}
    assert sign_in(entry, transport)[0].project_id == "p1"


@pytest.mark.parametrize(
    ("variables", "domain"),
    [
        ({"default_domain_name": "corp"}, {"name": "corp"}),
        ({"default_domain_id": "c1"}, {"id": "c1"}),
        ({"default_domain": "c1"}, {"id": "c1"}),
        ({"domain_name": "corp"}, {"name": "corp"}),
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_default_domains(clouds, monkeypatch, variables, domain, named):
    set_variables(monkeypatch, **({"cloud": "one"} if named else AUTH), **variables)
    asked = sign_in()[1]
    assert asked["identity"]["password"]["user"]["domain"] == domain
    assert asked["scope"] == {"project": {"name": "p", "domain": domain}}


def test_roles_are_compared_without_case():
    body = token_body()
    body["token"]["roles"] = [{"name": "Admin"}]
    assert sign_in({"auth": AUTH}, ScriptedTransport(token=body))[0].roles == {"admin"}


def test_the_sandbox_is_reached_without_the_slow_imports():
    program = """
import asyncio, sys
from stoker.cloud import connect
from stoker.sandbox import Sandbox
sandbox = Sandbox()
print(asyncio.run(connect(sandbox.credentials(), transport=sandbox)).project_name)
print({"aiohttp", "openstack", "keystoneauth1"} & sys.modules.keys())
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["demo", "set()"]


def test_verify_may_name_the_ca_bundle():
    tls = CloudSettings("it", {"verify": "/etc/ca.pem"}).tls
    assert tls == CloudSettings("it", {"cacert": "/etc/ca.pem"}).tls
    assert CloudSettings("it", {"verify": True}).tls == CloudSettings("it", {}).tls != tls
