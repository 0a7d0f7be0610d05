"""Frames as the engine uses them: definitions, resolving, the registry, and nesting."""

import pytest

from stoker.model.errors import StokerError, TemplateError
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.model.values import Secret, Unknown
from tests.support.templates import Siblings, checked, enter, hot, open_frame

NONE, VALUE = "OS::Heat::None", "OS::Heat::Value"


def one(kind, properties, **settings):
    resources = {"a": {"type": kind, "properties": properties, **settings}, "r": {"type": NONE}}
    return {"heat_template_version": "wallaby", "resources": resources}


def resolved(kind, properties, x=None, **settings):
    return open_frame(one(kind, properties, **settings)).resolve("a", Siblings({"r.x": x}))


X = {"get_attr": ["r", "x"]}


def test_dependencies_have_reasons_and_follow_only_the_branch_taken():
    frame = open_frame(
        hot("""
        parameters: {name: {type: string, default: named}}
        resources:
          a:
            type: OS::Heat::Value
            depends_on: [first, absent]
            metadata: {m: {get_resource: {get_param: name}}}
            properties: {value: {if: [true, {get_attr: [taken, x]}, {get_resource: other}]}}
          absent: {type: Nothing::Known, condition: false}
          first: {type: OS::Heat::None}
          named: {type: OS::Heat::None}
          taken: {type: OS::Heat::None}
          other: {type: OS::Heat::None}
        """)
    )
    assert list(frame.definitions) == ["a", "first", "named", "taken", "other"]
    assert frame.definitions["a"].dependencies == {
        "first": "depends_on",
        "named": "get_resource in metadata",
        "taken": "get_attr in value",
    }
    assert str(frame.definitions["a"].locate("value")) == "main.yaml:9:18"


def test_a_long_chain_needs_no_recursion():
    resources = {f"r{n}": {"type": NONE, "depends_on": f"r{n + 1}"} for n in range(3000)}
    resources["r3000"] = {"type": NONE}
    frame = open_frame({"heat_template_version": "wallaby", "resources": resources})
    assert frame.order == list(reversed(resources))


def test_properties_are_converted_renamed_and_defaulted():
    given = {"network_id": 7, "cidr": "10.0.0.0/24", "enable_dhcp": "False", "ip_version": None}
    properties = resolved("OS::Quantum::Subnet", given).properties
    wanted = {"network": "7", "network_id": None, "enable_dhcp": False, "ip_version": 4}
    assert {name: properties[name] for name in wanted} == wanted


def test_an_old_and_a_new_spelling_may_not_disagree():
    with pytest.raises(TemplateError, match="older name"):
        resolved("OS::Neutron::Port", {"network": "a", "network_id": "b"})


def test_secret_marks_move_to_the_leaves_and_stay_out_of_errors():
    given = {"network": "n", "fixed_ips": X}
    properties = resolved("OS::Neutron::Port", given, Secret([{"ip_address": "::1"}])).properties
    assert properties["fixed_ips"][0]["ip_address"] == Secret("::1")
    with pytest.raises(TemplateError, match="ip_addr") as caught:
        resolved("OS::Neutron::Port", given, Secret([{"ip_address": "hunter2"}]))
    assert "hunter2" not in repr(caught.value.diagnostics)


def test_unknowns_pass_through_at_any_depth():
    later = Unknown("later")
    properties = resolved("OS::Neutron::Port", {"network": X, "fixed_ips": [X]}, later).properties
    assert (properties["network"], properties["fixed_ips"]) == (later, [later])
    assert isinstance(resolved("OS::Neutron::Port", X, later).properties["network"], Unknown)


def test_the_other_parts_of_a_resource():
    settings = {"external_id": X, "deletion_policy": "retain", "metadata": {"m": X}}
    result = resolved("OS::Neutron::Port", {}, "id", **settings)
    assert (result.external_id, result.deletion_policy) == ("id", "Retain")
    assert result.metadata == {"m": "id"}


def test_errors_in_ignored_properties_do_not_fail_the_resource():
    warnings, main = [], one("Optional::Part", {"a": {"get_param": "absent"}})
    environments = [{"resource_registry": {"Optional::*": NONE}}]
    frame = open_frame(main, environments=environments, warnings=warnings)
    assert frame.resolve("a", Siblings()).properties == {}
    assert warnings == checked(main, environments=environments) != []


def test_a_siblings_failure_is_reported_where_its_value_is_read():
    class Failing(Siblings):
        def attribute(self, name, attribute, path):
            raise StokerError("its output failed", hint="Correct it.")

    with pytest.raises(TemplateError) as caught:
        open_frame(one(VALUE, {"value": X})).resolve("a", Failing())
    [error] = caught.value.diagnostics
    assert (error.resource, error.suggestion) == ("a", "Correct it.")
    assert error.source_line[error.position.column :].startswith("get_attr")


def test_a_nested_stacks_id_is_not_replaced_by_its_arn_when_the_cloud_fails():
    class Failing(Siblings):
        def reference(self, name):
            raise StokerError("the cloud is down")

    inner = hot("""
        resources: {port: {type: OS::Heat::None}}
        outputs: {"OS::stack_id": {value: {get_resource: port}}}
        """)
    frame = enter(open_frame(hot("resources: {a: {type: a.yaml}}"), {"a.yaml": inner}), "a")
    with pytest.raises(TemplateError, match="the cloud is down"):
        frame.output("OS::stack_id", Failing())


def test_a_broken_output_fails_only_when_it_is_read():
    frame = open_frame(hot("outputs: {bad: {value: {Ref: a}}, off_: {value: 1, condition: false}}"))
    assert frame.output("off_", Siblings()) is None
    with pytest.raises(TemplateError, match=r'main\.yaml:2:25: the output "bad"'):
        frame.output("bad", Siblings())


@pytest.mark.parametrize(
    ("registries", "expected"),
    [
        ([{"My::Value": "Step", "Step": VALUE}], VALUE),
        ([{"My::*": "OS::Heat::*"}], VALUE),
        ([{"My::*": NONE, "My::Value": VALUE}], NONE),
        ([{"My::*": "Absent::*", "My::Value": VALUE}], VALUE),
        ([{"My::Value": VALUE, "resources": {"a": {"My::Value": NONE}}}], NONE),
        ([{"My::Value": VALUE, "resources": {"r": {"My::Value": NONE}}}], VALUE),
        ([{"My::Value": VALUE}, {"My::Value": NONE}], NONE),
        ([{"My::*": NONE}, {"My::*": None, "My::Value": VALUE}], VALUE),
        ([{"My::Value": "OS::Quantum::Net", "OS::Heat::*": NONE}], "OS::Neutron::Net"),
        ([{"My::Value": "part.yaml", "base_url": "lib"}], PROVIDER_TEMPLATE),
    ],
)
def test_the_registry(registries, expected):
    environments = [{"resource_registry": registry} for registry in registries]
    frame = open_frame(one("My::Value", {}), {"lib/part.yaml": hot("")}, environments=environments)
    assert (frame.definitions["a"].type, frame.definitions["a"].kind) == ("My::Value", expected)


@pytest.mark.parametrize("registry", [{"A": "B", "B": "A"}, {"A*": "AA*"}])
def test_a_cyclic_registry_resolves_to_no_type(registry):
    [error] = checked(one("A", {}), environments=[{"resource_registry": registry}])
    assert "no resource type" in error.message


def test_a_template_may_shadow_a_type_and_use_it():
    environments = [{"resource_registry": {VALUE: "wrapper.yaml"}}]
    files = {"wrapper.yaml": one(VALUE, {"value": 1})}
    frame = open_frame(one(VALUE, {}), files, environments=environments)
    assert frame.definitions["a"].kind == PROVIDER_TEMPLATE
    assert enter(frame, "a").definitions["a"].kind == VALUE


def test_hooks_and_mappings_pass_down_by_name_through_groups():
    main = one("OS::Heat::ResourceGroup", {"count": 2, "resource_def": {"type": "part.yaml"}})
    first = """
        resource_registry:
          resources:
            "*": {restricted_actions: replace}
            a: {hooks: pre-create}
        """
    second = """
        resource_registry:
          resources:
            a:
              "1":
                a: {hooks: [pre-update, post-delete], OS::Heat::Value: OS::Heat::None}
        """
    frame = open_frame(main, {"part.yaml": one(VALUE, {})}, environments=[first, second])
    outer = frame.definitions["a"]
    assert (outer.hooks, outer.restricted_actions) == ({"pre-create"}, {"replace"})
    plain, singled_out = (enter(enter(frame, "a"), name).definitions["a"] for name in "01")
    assert (plain.kind, plain.hooks, plain.restricted_actions) == (VALUE, set(), set())
    assert (singled_out.kind, singled_out.hooks) == (NONE, {"pre-update", "post-delete"})


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        ("string", None, ""),
        ("number", None, 0),
        ("json", None, {}),
        ("json", '"text"', "text"),
        ("json", [Secret(1), 2], [Secret(1), 2]),
        ("comma_delimited_list", ["a,b", None, 1], ["a", "b", "", "1"]),
        ("comma_delimited_list", [{"K": "a"}], [".member.0.K=a"]),
        ("comma_delimited_list", ["a", Unknown("later")], ["a", Unknown("later")]),
        ("string", Secret(5), Secret("5")),
    ],
)
def test_what_a_template_used_as_a_type_receives(kind, given, expected):
    part = hot(f"parameters: {{p: {{type: {kind}, default: 9}}}}")
    frame = open_frame(one("part.yaml", {"p": X}), {"part.yaml": part})
    assert enter(frame, "a", {"r.x": given}).parameters["p"] == expected


def test_resource_facade():
    part = hot(
        "outputs: {o: {value: [resource_facade: metadata, resource_facade: deletion_policy]}}"
    )
    main = one("part.yaml", {}, metadata={"m": X}, deletion_policy="Retain")
    inner = enter(open_frame(main, {"part.yaml": part}), "a", {"r.x": 1})
    assert inner.output("o", Siblings()) == [{"m": 1}, "Retain"]


def test_an_unknown_condition_keeps_its_resource_and_tolerates_its_values():
    part = hot("""
        parameters: {mode: {type: string}, address: {type: string, default: none}}
        conditions:
          fixed: {equals: [{get_param: mode}, fixed]}
          never: {and: [fixed, false]}
        resources:
          port:
            type: OS::Neutron::Port
            condition: fixed
            properties: {network: n, fixed_ips: [ip_address: {get_param: address}]}
          absent: {type: OS::Heat::None, condition: never}
        """)
    inner = enter(open_frame(one("part.yaml", {"mode": X}), {"part.yaml": part}), "a")
    assert [
        (definition.name, definition.undecided) for definition in inner.definitions.values()
    ] == [("port", True)]
    assert inner.resolve("port", Siblings()).properties["network"] == "n"


def test_a_stack_whose_template_is_unknown_is_left_unopened():
    main = one("OS::Heat::Stack", {"template": X})
    assert enter(open_frame(main), "a").unknown == Unknown("r.x")
    assert checked(main) == []


def test_a_retired_type_names_its_successor():
    [warning] = checked(one("OS::Heat::SoftwareDeployments", {"servers": {}}))
    assert (warning.severity, warning.suggestion) == (
        "warning",
        "use OS::Heat::SoftwareDeploymentGroup",
    )


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("OS::Nova::Server", {"flavor": "f", "image": "i", "networks": [{"port": ""}]}),
        ("OS::Neutron::LBaaS::PoolMember", {"pool": "p", "address": "a", "protocol_port": "b"}),
    ],
)
def test_check_only_warns_of_what_heat_validates_but_cannot_run(kind, properties):
    assert {diagnostic.severity for diagnostic in checked(one(kind, properties))} == {"warning"}
    with pytest.raises(TemplateError):
        resolved(kind, properties)
