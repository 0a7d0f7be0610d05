"""`stoker types`, the reference that is generated with it, and the schema for editors."""

import json
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from stoker.operations.type_reference.type_info import PROVEN
from stoker.stacks import Stacks
from tests.support.world import attr, hot, ref, resource
from tools import type_reference

STALE = "run `python -m tools.type_reference`"
ROOT = Path(__file__).parents[3]


def test_proven_types_are_those_whose_lifecycle_runs_on_the_lab():
    assert PROVEN.read_text() == type_reference.proven(), STALE


def test_the_reference_is_up_to_date():
    written = {page.name: page.read_text() for page in type_reference.PAGES.iterdir()}
    stale = {name for name, _ in written.items() ^ type_reference.pages().items()}
    assert not stale, STALE


def test_the_listing_says_how_far_each_type_is_proven(stoker):
    support = {type["name"]: type["support"] for type in stoker.json("types")}
    assert support["OS::Nova::Server"] == "proven"
    assert support["OS::Zun::Container"] == "sandbox-only"
    assert support["OS::Sahara::Cluster"] == "no-op"
    assert support["OS::Neutron::NetworkGateway"] == "not-built"
    assert all(name in stoker("types").stdout for name in ("OS::Nova::Server", "sandbox only"))


def test_one_type_is_described(stoker):
    port = stoker.json("types OS::Quantum::Port")
    properties = {property["name"]: property for property in port["properties"]}
    assert port["name"] == "OS::Neutron::Port"
    assert (properties["name"]["change"], properties["network"]["change"]) == (
        "in place",
        "replaces",
    )
    assert properties["network_id"]["rules"] == ["old name of network"]
    said = stoker("types neutron::port").stdout
    assert "fixed_ips[].ip_address" in said and "mac_address" in said and "Proven" in said


def test_an_unknown_type_gets_a_suggestion(stoker):
    assert "Did you mean OS::Nova::Server?" in stoker("types OS::Nova::Sever", 1).stderr
    assert "OS::Octavia::Pool" in stoker("types pool", 1).stderr
    stoker("types OS::Nova::Server --json-schema", 2)


@pytest.fixture(scope="module")
def validator():
    return Draft7Validator(Stacks().template_schema())


def test_the_schema_is_a_schema(stoker):
    Draft7Validator.check_schema(json.loads(stoker("types --json-schema").stdout))


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/**/*.yaml")), ids=lambda f: f.name)
def test_the_examples_fit_the_schema(validator, file):
    # An editor reads the version's date as text.
    document = json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str))
    assert validator.is_valid(document) == ("heat_template_version" in document)


def test_every_lifecycle_case_fits_the_schema(validator):
    for file in ROOT.glob("tests/resources/lifecycle/cases/*.py"):
        for case in import_module(f"tests.resources.lifecycle.cases.{file.stem}").CASES:
            validator.validate(json.loads(json.dumps(hot(case.resources(case.full)), default=str)))


@pytest.mark.parametrize(
    "definition",
    [
        resource("OS::Neutron::Subnet", network_id=ref("net"), ip_version="6", enable_dhcp="yes"),
        resource("OS::Nova::Server", flavor=1, networks=[attr("a", "b"), {"port": None}]),
        resource("OS::Heat::None", anything=1),
        resource("My::Own::Type", anything=1),
        resource("nested.yaml"),
        {"type": "OS::Neutron::Subnet", "external_id": "theirs"},
    ],
)
def test_the_schema_takes_what_check_does(validator, definition):
    validator.validate(hot({"it": definition}))


@pytest.mark.parametrize(
    "template",
    [
        {"resources": {}},
        hot({}) | {"heat_template_version": "2099-01-01"},
        hot({}, resorces={}),
        hot({}, parameters={"size": {"type": "integer"}}),
        hot({"it": {"properties": {}}}),
        hot({"it": resource("OS::Nova::Sever")}),
        hot({"it": {"type": "OS::Nova::Server"}}),
        hot({"it": resource("OS::Neutron::Net", nmae="x")}),
        hot({"it": resource("OS::Neutron::Net", shared="perhaps")}),
        hot({"it": resource("OS::Neutron::Net", name={"get_parm": "x"})}),
        hot({"it": resource("OS::Neutron::Subnet", network="n", ip_version=5)}),
        hot({"it": resource("OS::Cinder::Volume", size=0)}),
        hot({"it": resource("OS::Nova::Server", flavor="f", networks=[{"prot": "p"}])}),
        hot({"it": resource("OS::Neutron::Net") | {"deletion_policy": "Keep"}}),
    ],
)
def test_the_schema_refuses_mistakes(validator, template):
    assert not validator.is_valid(template)
