"""Finding, parsing and checking the project file."""

from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.project.files import YES, echo, project, reads, write

WHOLE = """\
stacks:
  network: {template: network.yaml, cloud: prod}
  shop:
    template: shop.yaml
    environments: [prod.yaml]
    cloud: prod
    region: RegionOne
    project_id: 0a1b
    parameters: {size: 3}
    parameters_from:
      network: {stack: network, output: id}
      db_password: {env: DB_PASSWORD}
      tls_key: {file: key.pem}
      api_token: {barbican: deploy-token}
    protect: [held_size]
    allow_data_loss: ["web/*"]
    moved: {db: database}
"""
# The edit, the line of the error, and a part of its message or suggestion.
MALFORMED = [
    ("stacks:", "stack:", 1, 'did you mean "stacks"'),
    ("  shop:", "  9shop:", 3, "cannot be the name of a stack"),
    ("    template: shop.yaml\n", "", 3, "has no template"),
    ("environments:", "environment:", 5, 'did you mean "environments"'),
    ("[prod.yaml]", "prod.yaml", 5, "must be a list"),
    ("0a1b", "1234", 8, "put it in quotes"),
    ("{size: 3}", "[size]", 9, "must be a map"),
    (", output: id", "", 11, "does not name one source"),
    ("{env: DB_PASSWORD}", "hunter2", 12, "does not name one source"),
    ("{env: DB_PASSWORD}", "{env: A, file: b}", 12, "does not name one source"),
    ("barbican:", "barbcan:", 14, 'did you mean "barbican"'),
    ("[held_size]", "[a//b]", 15, "has an empty part"),
]
MISTAKEN = [
    ("shop.yaml", "shpo.yaml", 4, 'did you mean "shop.yaml"'),
    ("size: 3", "sise: 3", 9, 'did you mean "size"'),
    ("size: 3", "size: hunter2", 9, "size"),
    ("template: shop", "cloud:\xa0a: b\n    template: shop", 4, "U+00A0"),
    ("size: 3", "network: 3", 11, "also under parameters"),
    ("stack: network", "stack: netwrok", 11, 'did you mean "network"'),
    ("stack: network", "stack: shop", 11, "cycle: shop → shop"),
    ("output: id", "output: ids", 11, 'did you mean "id"'),
    ("[held_size]", "[held_sise]", 15, 'did you mean "held_size"'),
    ("db: database", "db: db/inner", 17, "into itself"),
    ("db: database", "a: b, b: a", 17, "back to"),
    ("db: database", "web/*/a: web/0/a", 17, "same number of *"),
    ("    moved:", "    protect: []\n    moved:", 17, "protect"),
]


@pytest.fixture(autouse=True)
def templates(stoker):
    write("network.yaml", echo("id"))
    size = {"type": "number", "hidden": True}
    write("shop.yaml", echo("network", "db_password", "tls_key", "api_token", size=size))
    write("prod.yaml", {"parameters": {}})


@pytest.mark.parametrize("target", ["--all", "shop", "stoker.yaml", "--each stoker.yaml"])
def test_check_needs_no_secret_cloud_or_state(stoker, target):
    write("stoker.yaml", WHOLE)
    assert stoker.json(f"check {target}") == {"valid": True, "diagnostics": []}
    assert not Path("data").exists()


@pytest.mark.parametrize(("old", "new", "line", "words"), MALFORMED + MISTAKEN)
def test_an_error_has_its_line_and_a_suggestion(stoker, old, new, line, words):
    write("stoker.yaml", WHOLE.replace(old, new, 1))
    [error] = stoker.json("check --all", status=1)["diagnostics"]
    assert (error["file"], error["line"]) == ("stoker.yaml", line)
    assert words in f"{error['message']} {error['suggestion']}"
    assert "hunter2" not in str(error)


def test_the_schema_agrees_with_the_parser(stoker):
    validator = jsonschema.Draft7Validator(stoker.json("types --project-schema"))
    validator.validate(yaml.safe_load(WHOLE))
    for old, new, *_ in MALFORMED:
        assert not validator.is_valid(yaml.safe_load(WHOLE.replace(old, new, 1))), new


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(stoker, encoding):
    Path("stoker.yaml").write_bytes(WHOLE.replace("\n", "\r\n").encode(encoding))
    stoker("check --all --strict")


def test_paths_start_from_the_file_wherever_the_command_runs(stoker, monkeypatch):
    write("app/main.yaml", echo("word", "key"))
    write("app/env.yaml", {"parameters": {"word": "from a file"}})
    write("key.pem", "line 1\nline 2\n")
    from_file = {"key": {"file": "key.pem"}}
    project(
        app={"template": "app/main.yaml", "environments": ["app/env.yaml"]}
        | {"parameters_from": from_file}
    )
    stoker(f"up app {YES}")
    assert stoker.json("outputs app") == {"word": "from a file", "key": "line 1\nline 2\n"}
    write("deep/er/key.pem", "another")
    monkeypatch.chdir("deep/er")
    stoker("plan app --sandbox --exit-code --strict")


def test_a_cycle_is_refused_before_anything_is_created(stoker):
    write("main.yaml", echo("word"))
    stacks = {
        name: {"template": "main.yaml", "parameters_from": {"word": reads(other)}}
        for name, other in ("ab", "bc", "ca")
    }
    project(free={"template": "main.yaml"}, **stacks)
    assert "a → b → c → a" in stoker(f"up --all {YES}", status=1).stderr
    assert stoker.json("list") == []


def test_a_stack_that_the_file_does_not_list_works_as_before(stoker):
    write("stoker.yaml", WHOLE)
    stoker(f"up other -t network.yaml {YES}")
    assert "Did you mean 'shop'?" in stoker(f"up shpo {YES}", status=2).stderr
    write("stoker.yaml", "stacks: [")
    stoker("show other")
    assert "not valid YAML" in stoker(f"down other {YES}", status=1).stderr


def test_a_template_may_be_called_stoker_yaml(stoker):
    write("stoker.yaml", echo("word"))
    stoker("check stoker.yaml")
    stoker(f"up app -t stoker.yaml {YES}")
    assert "no stoker.yaml" in stoker("plan --all --sandbox", status=1).stderr


@pytest.mark.parametrize(
    "words",
    [
        "up",
        "up shop --all",
        "up --all -P a=b",
        "plan --all --report p.html",
        "down --all --retain a",
        "check",
    ],
)
def test_wrong_usage(stoker, words):
    write("stoker.yaml", WHOLE)
    stoker(words, status=2)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("name: another tool\nstatus: [a]", 0),
        ("- a list", 0),
        ("listen: 127.0.0.1:8004\nrules: rules.yaml", 0),
        ("stack: {}", 1),
        ("rule: []", 1),
        ("shop: {template: shop.yaml}", 1),
        ("stacks: [", 1),
    ],
)
def test_a_file_above_is_ignored_only_if_it_is_no_project_file(stoker, monkeypatch, text, status):
    write("stoker.yaml", text)
    write("below/main.yaml", echo("word"))
    monkeypatch.chdir("below")
    stoker("plan demo -t main.yaml --sandbox", status)
