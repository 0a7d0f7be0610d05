"""Bad input gets its cause and the next step, exit status 1 or 2, and no traceback."""

import resource as limits
import signal
from pathlib import Path

import pytest
import yaml

from stoker.stacks import Stacks
from tests.cli.templates import NET, NETWORK
from tests.support.ports import free_port
from tests.support.world import hot, resource

UP = "up demo -t main.yaml --yes"


def assert_explained(text, *expected):
    assert all(each in text for each in ("error: ", "hint: ", *expected)), text
    assert "Traceback" not in text and "a bug" not in text


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        (None, "main.yaml"),
        (hot({"a": {"type": "OS::Neutron::Nett"}}), "OS::Neutron::Nett"),
        (hot({n: resource("OS::Heat::None", other) for n, other in ("ab", "ba")}), "a -> b"),
        (hot({}, parameters={"flavor": {"type": "string"}}), "flavor"),
    ],
)
def test_a_bad_template(stoker, template, cause):
    if template:
        stoker.write(template)
    assert_explained(stoker(f"{UP} --sandbox", 1).stderr, cause)
    assert stoker.json("list") == []


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("up demo", "--existing"),
        ("up demo -t a -P hunter2", "NAME=VALUE"),
        ("up demo -t a --timeout soon", "90s"),
        ("sandbox serve --listen 80", "HOST:PORT"),
        ("destroy demo", "Did you mean 'down'"),
        ("lsit", "Did you mean 'list'"),
    ],
)
def test_wrong_usage(stoker, words, complaint):
    said = stoker(words, 2).stderr
    assert complaint in said
    assert "hunter2" not in said


@pytest.mark.parametrize("verb", ["show", "resources", "outputs", "events", "cancel", "protect"])
def test_no_such_stack(stoker, verb):
    assert_explained(stoker(f"{verb} absent", 1).stderr, "no stack named absent")


def test_no_cloud(stoker):
    stoker.write(NETWORK)
    assert_explained(stoker(UP, 1).stderr, "--sandbox")


def test_a_served_sandbox_a_wrong_password_and_an_unreachable_cloud(stoker, monkeypatch):
    server = stoker.start("sandbox serve --listen 127.0.0.1:0 --throwaway --clouds-yaml c.yaml")
    address = server.stderr.readline().split("http://")[1].split(". ")[0]
    assert_explained(stoker(f"sandbox serve --listen {address}", 1).stderr, "in use")
    clouds = yaml.safe_load(Path("c.yaml").read_text())["clouds"]
    auth = clouds["sandbox"]["auth"]
    clouds["wrong"] = {"auth": auth | {"password": "hunter2"}}
    clouds["down"] = {"auth": auth | {"auth_url": f"http://127.0.0.1:{free_port()}/v3"}}
    stoker.write({"clouds": clouds}, "c.yaml")
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", "c.yaml")

    stoker.write(NETWORK)
    stoker(f"{UP} --os-cloud sandbox")
    refused = stoker(f"{UP} --os-cloud wrong", 1).stderr
    assert_explained(refused, "password")
    assert "hunter2" not in refused
    assert_explained(stoker(f"{UP} --os-cloud down --ready-timeout 0.3", 1).stderr, "127.0.0.1")
    assert_explained(stoker("down demo --yes --os-cloud sandbox-alt", 1).stderr, "alt_demo")
    server.send_signal(signal.SIGTERM)
    assert server.wait() == 0


def test_an_exhausted_quota(stoker, cloud):
    stoker.up(hot({"net": NET}))
    quota = f"/v2.0/quotas/{stoker.json('show demo')['project_id']}"
    cloud.call("network", "PUT", quota, {"quota": {"network": 1, "force": True}}, cloud="lab-admin")
    assert_explained(stoker.up(hot({"net": NET, "more": NET}), status=1).stderr, "quota")
    assert stoker.ids()["net"] == cloud.inventory()["network"][0]["id"]


def test_a_full_disk_keeps_the_created_resources_on_record(stoker, cloud):
    stoker.up(hot({"net": NET}))
    noise = resource("OS::Heat::RandomString", "more", length=512)
    stoker.write(hot({"net": NET, "more": NET, **{f"r{n}": noise for n in range(300)}}))
    full = stoker.start(
        f"{UP} --sandbox", preexec_fn=lambda: limits.setrlimit(limits.RLIMIT_FSIZE, (2**19, 2**19))
    )
    assert_explained(full.communicate()[1], "disk may be full")
    assert (full.returncode, len(cloud.inventory()["network"])) == (1, 2)
    stoker("down demo --sandbox --yes")
    assert cloud.inventory() == {}


def test_unreadable_files(stoker, monkeypatch):
    stoker.write(NETWORK)
    Stacks().state.sandbox_file.write_text("not a database\n" * 100)
    assert "sandbox.db" in stoker(f"{UP} --sandbox", 1).stderr
    assert_explained(stoker("up demo --sandbox --plan absent", 1).stderr, "absent")
    monkeypatch.setenv("STOKER_STATE", "sqlite:///main.yaml")
    assert_explained(stoker("list", 1).stderr, "main.yaml", "not a database")


def test_a_bug_shows_its_text_only_with_debug(stoker, monkeypatch):
    monkeypatch.setattr(Stacks, "list", lambda *_, **__: {}["hunter2"])
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr("logging.Logger.setLevel", lambda *_: None)
    quiet = stoker("list", 1).stderr
    assert "KeyError" in quiet and "--debug" in quiet and "hunter2" not in quiet
    assert "Traceback" in stoker("list --debug", 1).stderr


def test_an_error_that_a_whole_group_shares_is_shown_once(stoker):
    server = resource("OS::Nova::Server", image="absent", flavor="m1.tiny")
    group = resource("OS::Heat::ResourceGroup", count=30, resource_def=server)
    said = stoker.up(hot({"web": group}), status=1).stderr
    assert said.count("'absent'") == 1 and "web/0, web/1, web/2 and 27 more: " in said


def test_a_template_given_instead_of_the_name(stoker):
    stoker.write(hot({}))
    assert "NAME -t main.yaml" in stoker("up main.yaml --sandbox", 2).stderr
