"""`history`, `diff` and `rollback --to`."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from stoker.stacks import Stacks
from tests.support.databases import mariadb, postgresql  # noqa: F401
from tests.support.world import hot, resource

ON_A_SERVER = [pytest.mark.servers, pytest.mark.full]


def template(value, **properties):
    return hot({"it": resource("OS::Heat::TestResource", value=value, **properties)})


def summary(stoker, name="demo"):
    return [(r["revision"], r["operation"], r["result"]) for r in stoker.json(f"history {name}")]


def value(stoker):
    shown = stoker("show demo --template").stdout
    return json.loads(shown)["resources"]["it"]["properties"]["value"]


def query(sql):
    with closing(sqlite3.connect(Stacks().state.store.location.file)) as database:
        return database.execute(sql).fetchall()


def git(*words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", *identity, *words], text=True).strip()


def test_every_change_is_a_revision_and_a_repeated_update_is_not(stoker):
    stoker.up(template("one"))
    stoker.up(template("one"))
    stoker.up(template("two", fail=True), "--rollback", status=1)
    for command in ("protect demo", "unprotect demo", "state move demo it other"):
        stoker(command)
    stoker("state export demo -o backup")
    stoker("state forget demo --yes")
    stoker("state restore backup")
    stoker("down demo --sandbox --yes")

    operations = ["create", "update", "rollback", "protect", "unprotect", "state move"]
    operations += ["state forget", "state restore", "delete"]
    results = ["COMPLETE", "FAILED", *["COMPLETE"] * 7]
    assert summary(stoker) == list(zip(range(1, 10), operations, results, strict=True))
    created, failed, *_, deleted = stoker.json("history demo")
    assert created["user"] and created["user_id"] and created["commit"] is None
    assert (created["changes"], deleted["changes"]) == ({"create": 1}, {"delete": 1})
    assert "resources.it" in failed["reason"]
    assert '"one" → "two"' in stoker("history demo 2").stdout
    assert stoker.json("history demo 1")["plan"]["changes"][0]["action"] == "create"


def test_a_new_stack_starts_at_one_and_the_deleted_one_is_found_by_id(stoker):
    stoker.up(template("one"))
    id = stoker.json("show demo")["id"]
    stoker("down demo --sandbox --yes")
    assert "has been deleted" in stoker("rollback demo --to 1 --sandbox --yes", 1).stderr
    stoker.up(template("two"))
    assert summary(stoker) == [(1, "create", "COMPLETE")]
    assert len(summary(stoker, id)) == 2
    stoker("state purge --older-than 0")
    assert query("SELECT count(DISTINCT stack_id) FROM revision_files") == [(1,)]


def test_a_killed_run_is_an_interrupted_revision(stoker):
    stoker.write(template("one"))
    stoker.write({"resource_registry": {"resources": {"it": {"hooks": "pre-create"}}}}, "env")
    runner = stoker.start("up demo -t main.yaml -e env --sandbox --yes")
    stoker.wait_for_event("it", "pre-create")
    assert summary(stoker) == [(1, "create", "IN_PROGRESS")]
    runner.kill()
    runner.wait()
    assert summary(stoker) == [(1, "create", "FAILED")]
    stoker.up(template("one"), "--reset-inputs")
    assert summary(stoker) == [(1, "create", "FAILED"), (2, "create", "COMPLETE")]
    assert stoker.json("history demo")[0]["reason"] == "interrupted"


def test_rollback_applies_a_revision_without_its_files(stoker):
    stoker.up(template("one"))
    stoker.up(template("two"))
    Path("main.yaml").unlink()
    stoker("rollback demo --to 1 --sandbox", 2)
    assert "It has revisions 1 to 2" in stoker("rollback demo --to 0 --sandbox --yes", 1).stderr
    assert '"two" → "one"' in stoker("rollback demo --to 1 --sandbox --yes").stderr
    assert value(stoker) == "one"
    assert stoker.json("history demo")[2]["note"] == "to revision 1"
    assert "inputs are the same" in stoker("diff demo 1 3 --exit-code").stdout
    stoker("diff demo 2 3 --exit-code", 3)


def test_rollback_needs_consent_and_respects_protection(stoker):
    stoker.up(hot({}))
    stoker.up(hot({"disk": resource("OS::Cinder::Volume", size=1)}))
    rollback = "rollback demo --to 1 --sandbox --yes"
    assert "lose the data of disk" in stoker(rollback, 1).stderr
    stoker("protect demo disk")
    assert "protected" in stoker(f"{rollback} --allow-data-loss", 1).stderr
    stoker("unprotect demo")
    stoker(f"{rollback} --allow-data-loss-of disk")
    assert stoker.ids() == {}
    assert len(summary(stoker)) == 5


def test_the_commit_is_that_of_the_files(stoker):
    git("init", "-q", "repo")
    os.chdir("repo")
    stoker.write(template("one"))
    git("add", "main.yaml")
    git("commit", "-qm", "One")
    commit = git("rev-parse", "HEAD")
    stoker("plan demo -t main.yaml --sandbox --out untracked.plan")
    git("commit", "--allow-empty", "-qm", "Later")
    later = git("rev-parse", "HEAD")
    stoker("up demo --plan untracked.plan --sandbox")
    stoker.up(template("two"))
    git("checkout", "main.yaml")
    stoker.write(template("three"), "new.yaml")
    stoker("up demo -t new.yaml --sandbox --yes")
    stoker("rollback demo --to 1 --sandbox --yes")
    commits = [(r["commit"], r["dirty"]) for r in stoker.json("history demo")]
    assert commits == [(commit, False), (later, True), (later, True), (commit, False)]
    assert f"{later[:10]} (dirty)" in stoker("history demo").stdout


SECRET_FILES = {
    "main.yaml": """\
heat_template_version: 2021-04-16
parameters:
  size: {type: number}
  given: {type: string, hidden: true}
  in_env: {type: string, hidden: true}
  later_hidden: {type: string, hidden: HIDDEN, default: "laterN"}
  folded:
    type: string
    hidden: true
    default: >
      foldedN first
      foldedN second
resources:
  child:
    type: child.yaml
    properties: {token: "nested\\x41N", visible: plainN}
  key:
    type: OS::Barbican::Secret
    properties: {payload: {get_file: key.pem}}
  unused:
    type: OS::Barbican::Secret
    condition: false
    properties: {payload: literalN}
  script:
    type: OS::Heat::Value
    properties: {value: {get_file: script.sh}}
""",
    "child.yaml": """\
heat_template_version: 2021-04-16
parameters:
  token: {type: string, hidden: true}
  visible: {type: string}
  shared: {type: json, hidden: true}
""",
    "env.yaml": """\
parameters:
  size: N
  # in_env: commentedN
  in_env: |
    environmentN first
    environmentN second
parameter_defaults:
  shared: {user: [defaultsN]}
""",
    "key.pem": "-----BEGIN-----\nkeylineN\n-----END-----\n",
    "script.sh": "login --password givenN\necho versionN\n",
}
SECRETS = "given1 given2 later1 later2 folded1 folded2 nested\\x literal1 literal2 commented"
SECRETS += " environment1 environment2 defaults1 defaults2 keyline"


def test_a_diff_shows_that_secrets_changed_but_not_the_secrets(stoker):
    for number, hidden in (("1", "false"), ("2", "true")):
        for name, text in SECRET_FILES.items():
            text = text.replace("HIDDEN", hidden).replace("BEGIN", "begin").replace("END", "end")
            stoker.write(text.replace("N", number), name)
        inputs = f"-t main.yaml -e env.yaml -P given=given{number}"
        stoker(f"up demo {inputs} --sandbox --yes --allow-data-loss")

    text, diff = stoker("diff demo 1 2").stdout, stoker.json("diff demo 1 2")
    stored = b"".join(path.read_bytes() for path in Path().rglob("state.db*") if path.is_file())
    assert stored
    for secret in SECRETS.split():
        assert secret not in text + json.dumps(diff)
        assert secret.encode() not in stored
    assert "given: (a secret that changes)" in text
    assert "size: 1 → 2" in text
    files = {file["name"]: file["lines"] for file in diff["files"]}
    assert files["script.sh"][1:] == [
        "-login --password ******",
        "-echo version1",
        "+login --password ******",
        "+echo version2",
    ]
    assert {"-******", "+******"} <= set(files["key.pem"])
    assert "+    properties: {token: ******, visible: plain2}" in files["main.yaml"]
    assert "+  size: 2" in files["env.yaml"]


def test_files_are_paired_across_checkouts(stoker):
    for folder, text in (("a", "same"), ("b", "same")):
        Path(folder).mkdir()
        stoker.write(template({"get_file": "data"}), f"{folder}/{folder}.yaml")
        stoker.write(text, f"{folder}/data")
        stoker(f"up demo -t {folder}/{folder}.yaml --sandbox --yes")
    stoker("diff demo 1 2 --exit-code")


def test_a_file_is_stored_once_and_purge_keeps_a_way_back(stoker):
    def large_files():
        return query("SELECT count(*) FROM revision_files WHERE length(body) > 20000")[0][0]

    def up(value, status=0, **properties):
        resources = template(value, **properties)["resources"]
        unused = {**resource("OS::Heat::Value", value={"get_file": "large"}), "condition": False}
        stoker.up(hot({**resources, "unused": unused}), status=status)

    stoker.write(os.urandom(30000).hex(), "large")
    up("one")
    up("two")
    assert large_files() == 1
    stoker.write(os.urandom(30000).hex(), "large")
    up("three")
    up("four", status=1, fail=True)
    assert large_files() == 2

    assert stoker.json("state purge")["revisions"] == 0
    assert stoker.json("state purge --older-than 0")["revisions"] == 2
    assert large_files() == 1
    assert "state purge" in stoker("diff demo 1 3", 1).stderr
    stoker("rollback demo --to 3 --sandbox --yes")
    assert [number for number, _, _ in summary(stoker)] == [3, 4, 5]


@pytest.mark.parametrize(
    "server",
    [None, *(pytest.param(n, marks=ON_A_SERVER) for n in ("postgresql", "mariadb"))],
)
def test_revisions_survive_rotation_export_and_purge(stoker, server, request, monkeypatch):
    if server:
        monkeypatch.setenv("STOKER_STATE", request.getfixturevalue(server).new_database())
    stoker("state init")
    stoker.up(template("one"))
    stoker.up(template("two"))
    stoker("state rotate-key")
    key_file = Stacks().state.key_file
    key_file.write_text(key_file.read_text().splitlines()[0])
    stoker("rollback demo --to 1 --sandbox --yes")
    stoker("state export demo -o backup")
    assert stoker.json("state purge --older-than 0")["revisions"] == 2
    stoker("rollback demo --to 3 --sandbox --yes")

    monkeypatch.setenv("STOKER_STATE", "sqlite:///other.db")
    stoker(f"state restore backup --key-file {key_file}")
    assert '"value": "two"' in stoker("diff demo 1 2").stdout
    assert summary(stoker)[3] == (4, "state restore", "COMPLETE")


def test_rotation_encrypts_revisions_with_the_new_data_key(stoker):
    stoker.up(template("one"))
    stoker("state rotate-key")
    for table in ("revisions", "revision_files"):
        assert query(f"SELECT DISTINCT hex(substr(body, 1, 4)) FROM {table}") == [("00000002",)]
