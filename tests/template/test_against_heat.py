"""The lab's Heat and Stoker evaluate the same templates, and must agree on every output."""

import json
import os
import time
import uuid
from pathlib import Path

import pytest

from stoker.model.errors import TemplateError
from stoker.model.values import reveal, same
from stoker.template import VERSIONS, check, read_data
from tests.support.rest import Client, LabTransport
from tests.support.templates import CATALOGUE, Siblings, open_frame
from tests.support.world import attr, hot, ref, resource, source_of
from tests.template.calls import Calls

SEED = os.environ.get("STOKER_TEST_SEED", "0")
ROUNDS = int(os.environ.get("STOKER_TEST_ROUNDS", "12"))
FAILS = "(fails)"
ODD = {file.name: file.read_text() for file in (Path(__file__).parent / "odd").iterdir()}
ODD_OUTPUTS = {
    name: FAILS if each["description"] == "fails" else json.loads(each["description"])
    for name, each in read_data(ODD["main.yaml"], "main.yaml")["outputs"].items()
}


@pytest.fixture(scope="module")
def heat_outputs(lab_clouds):
    client = Client(LabTransport(lab_clouds), "lab")

    def outputs(template, environments=(), nested=()):
        files = {f"env{number}.yaml": json.dumps(each) for number, each in enumerate(environments)}
        body = {"stack_name": f"functions-{uuid.uuid4().hex[:8]}", "template": template}
        body |= {"files": dict(nested) | files, "environment_files": list(files)}
        made = client.request("orchestration", "POST", "/stacks", body)
        assert made.status == 201, made.content
        path = f"/stacks/{body['stack_name']}/{made.json['stack']['id']}"
        try:
            while "PROGRESS" in (
                stack := client.request("orchestration", "GET", path).json["stack"]
            ).get("stack_status"):
                time.sleep(0.1)
        finally:
            client.request("orchestration", "DELETE", path)
        return {
            output["output_key"]: FAILS if "output_error" in output else output["output_value"]
            for output in stack["outputs"]
        }

    return outputs


def our_outputs(template, environments=()):
    frame = open_frame(template, environments=environments)
    results = {}
    for name in frame.outputs:
        try:
            results[name] = reveal(frame.output(name, Siblings()))
        except TemplateError:
            results[name] = FAILS
    return results


@pytest.mark.heat
@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.date)
def test_generated_calls_give_what_heat_gives(version, heat_outputs):
    calls = Calls(version, SEED)
    template = calls.template(ROUNDS)
    theirs, ours = heat_outputs(template), our_outputs(template)

    def shown(name):
        call = json.dumps(template[version.dialect("outputs")][name])
        used = {n: p for n, p in calls.parameters.items() if f'"{n}"' in call}
        return f"{call} {used}\n  Heat {theirs[name]!r}\n  ours {ours[name]!r}"

    differing = [name for name in theirs if not same(theirs[name], ours[name])]
    assert not differing, "\n".join(map(shown, differing))
    assert 0 < list(theirs.values()).count(FAILS) < len(theirs) / 2


@pytest.mark.heat
def test_parameters_are_converted_as_heat_converts_them(heat_outputs):
    given = {
        "string": ["a", "", 1, 1.5, True, ["a", 1], {"a": None}],
        "number": [1, "1", "1.50", "1e3", " 2 ", -0.5, True],
        "boolean": [True, "yes", "N", "On", "0", 1, " t "],
        "comma_delimited_list": ["", "a", "a, b,", [], [1, True, None, "a,b", ["x"]]],
        "json": [{}, [], "", "{}", '{"a": [1]}', '"text"', "3", 3, False],
    }
    cases = {
        f"{kind}{n}": (kind, v) for kind, values in given.items() for n, v in enumerate(values)
    }
    template = {
        "heat_template_version": "2021-04-16",
        "parameters": {name: {"type": kind} for name, (kind, _) in cases.items()},
        "outputs": {name: {"value": {"get_param": name}} for name in cases},
    }
    environments = [{"parameters": {name: value for name, (_, value) in cases.items()}}]
    assert our_outputs(template, environments) == heat_outputs(template, environments)


@pytest.mark.heat
@pytest.mark.parametrize("strategy", ["overwrite", "merge", "deep_merge"])
def test_environments_merge_as_in_heat(strategy, heat_outputs):
    kinds = {"text": "string", "list": "comma_delimited_list", "map": "json", "kept": "string"}
    template = {
        "heat_template_version": "2021-04-16",
        "parameters": {name: {"type": kind} for name, kind in kinds.items()},
        "outputs": {name: {"value": {"get_param": name}} for name in kinds},
    }
    first = {"text": "a", "list": ["x"], "map": {"m": {"s": "a", "l": [1], "n": 1}, "k": 1}}
    second = {"text": "b", "list": ["y"], "map": {"m": {"s": "b", "l": [2], "n": 2}, "k": None}}
    environments = [
        {
            "parameter_defaults": first | {"kept": "yes"},
            "parameter_merge_strategies": {"default": strategy},
        },
        {"parameter_defaults": second | {"kept": None}},
    ]
    assert our_outputs(template, environments) == heat_outputs(template, environments)


@pytest.mark.heat
def test_heat_creates_the_odd_template(heat_outputs):
    environment = read_data(ODD["environment.yaml"], "environment.yaml")
    assert heat_outputs(ODD["main.yaml"], [environment], ODD) == ODD_OUTPUTS


def test_the_odd_template_gives_only_warnings_and_heats_outputs(world):
    source = source_of(ODD["main.yaml"], files=ODD, environment=ODD["environment.yaml"])
    assert {diagnostic.severity for diagnostic in check(source, CATALOGUE)} == {"warning"}
    world.up(source)
    details = world.stacks.output_details(world.name)
    assert {
        output.name: FAILS if output.error else output.value for output in details
    } == ODD_OUTPUTS
    assert world.changes(source) == {}


NULL_GROUPS = hot(
    {
        "net": resource("OS::Neutron::Net"),
        "port": resource("OS::Neutron::Port", network=ref("net"), security_groups=None),
    },
    {"groups": attr("port", "security_groups")},
)


@pytest.mark.heat
def test_heat_gives_a_port_with_null_security_groups_none(heat_outputs):
    assert heat_outputs(NULL_GROUPS) == {"groups": []}


def test_a_port_with_null_security_groups_has_none(world):
    assert world.up(NULL_GROUPS) == {"groups": []}


def test_a_call_that_a_group_evaluates_gives_no_warning():
    warnings = check(source_of(ODD["groups.yaml"]), CATALOGUE)
    lines = ODD["groups.yaml"].splitlines()
    assert [lines[diagnostic.position.line - 1].split()[0] for diagnostic in warnings] == [
        "outside:"
    ]


def test_a_pattern_has_no_posix_classes():
    text = {"type": "string", "default": "a", "constraints": [{"allowed_pattern": "[[:alpha:]]"}]}
    [error] = check(source_of(hot({}, parameters={"text": text})), CATALOGUE)
    assert "does not match" in error.message
