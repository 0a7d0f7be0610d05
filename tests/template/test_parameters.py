"""Parameters: their types and constraints, and which of several values wins."""

import pytest

from stoker.model.errors import TemplateError
from stoker.model.values import Secret
from tests.support.templates import checked, enter, hot, open_frame


def declaring(kind, **settings):
    return {"heat_template_version": "wallaby", "parameters": {"p": {"type": kind, **settings}}}


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        ("string", 1, "1"),
        ("string", True, "True"),
        ("number", "1", 1),
        ("number", "1.50", 1.5),
        ("boolean", "Off", False),
        ("comma_delimited_list", "", []),
        ("comma_delimited_list", "a, b", ["a", " b"]),
        ("comma_delimited_list", [1, "a,b"], ["1", "a,b"]),
        ("json", '{"a": [1]}', {"a": [1]}),
    ],
)
def test_conversion(kind, given, expected):
    value = open_frame(declaring(kind), p=given).parameters["p"]
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("kind", "constraint", "good", "bad"),
    [
        ("number", {"range": {"min": 0.5}}, "0.5", "0"),
        ("number", {"range": {"max": 1}}, "1", "1.01"),
        ("number", {"modulo": {"step": 2, "offset": 1}}, "7", "8"),
        ("number", {"allowed_values": ["1", 2]}, 1, 3),
        ("string", {"allowed_values": [1, True]}, "True", "true"),
        ("string", {"allowed_values": "only"}, "only", "on"),
        ("comma_delimited_list", {"allowed_values": ["a", "b"]}, "b,a", "a,c"),
        ("json", {"length": {"max": 1}}, '{"a": 1}', "[1, 2]"),
        ("string", {"allowed_pattern": "a|ab"}, "a", "ab"),
        ("string", {"allowed_pattern": "[a-z]+$"}, "a", "a\n"),
        *(
            ("string", {"custom_constraint": name}, good, bad)
            for name, good, bad in [
                ("ip_addr", "2001:db8::1", "192.0.2.01"),
                ("net_cidr", "192.0.2.1/24", "192.0.2.1"),
                ("ip_or_cidr", "192.0.2.1", "192.0.2.1/40"),
                ("mac_addr", "FA-16-3e-00-00-01", "fa:16:3e:00:00"),
                ("dns_name", "a-b.example.", "-a.example"),
                ("rel_dns_name", "a.b", "a.b."),
                ("dns_domain", "", "example.org"),
                ("cron_expression", "*/5 1-3,7 L jan mon#2", "61 * * * *"),
                ("cron_expression", "0 0 * * L5", "0 0 * * 1-3#9"),
                ("cron_expression", "@daily", "0 0 1 l *"),
                ("timezone", "UTC", "../Mars"),
                ("iso_8601", "2030-01-31T12:00:00Z", "tomorrow"),
                ("json_string", "null", "{"),
            ]
        ),
    ],
)
def test_constraints(kind, constraint, good, bad):
    template = declaring(kind, constraints=[{**constraint, "description": "Ask the owner."}])
    assert checked(template, p=good) == []
    [error] = checked(template, p=bad)
    assert "Ask the owner." in error.message


@pytest.mark.parametrize("given", ["", "n/a", "nan", "inf", [1]])
def test_values_that_are_not_numbers(given):
    [error] = checked(declaring("number"), p=given)
    assert "not a number" in error.message


def test_a_constraint_that_needs_a_cloud_passes_offline():
    template = declaring("string", constraints=[{"custom_constraint": "nova.flavor"}])
    assert checked(template, p="any") == []


def test_a_missing_value_stops_a_stack_but_not_a_check():
    assert checked(declaring("string")) == []
    with pytest.raises(TemplateError, match="-P p=VALUE"):
        open_frame(declaring("string"))


def test_an_unknown_parameter_is_refused():
    with pytest.raises(TemplateError, match=r'no parameter "P" \(did you mean "p"'):
        open_frame(declaring("string"), P="a")


def test_precedence():
    names = ("template", "defaults", "environment", "later", "command")
    template = {
        "heat_template_version": "wallaby",
        "parameters": {name: {"type": "string", "default": "template"} for name in names},
    }
    environments = [
        {"parameters": dict.fromkeys(names[2:], "environment")},
        {
            "parameters": dict.fromkeys(names[3:], "later"),
            "parameter_defaults": dict.fromkeys(names[1:], "defaults"),
        },
    ]
    frame = open_frame(template, environments=environments, command="command")
    assert [frame.parameters[name] for name in names] == list(names)
    assert frame.defaulted == {"template"}


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("overwrite", {"m": {"l": [2]}}),
        ("merge", {"m": {"l": [2]}, "k": 1}),
        ("deep_merge", {"m": {"l": [1, 2], "s": "a"}, "k": 1}),
    ],
)
def test_strategies_reach_the_parameters_of_nested_templates(strategy, expected):
    environments = [
        {
            "parameter_defaults": {"p": {"m": {"l": [1], "s": "a"}, "k": 1}},
            "parameter_merge_strategies": {"p": strategy},
        },
        {"parameter_defaults": {"p": {"m": {"l": [2]}}}},
    ]
    main = hot("resources: {a: {type: a.yaml}}")
    frame = open_frame(main, {"a.yaml": declaring("json")}, environments=environments)
    assert enter(frame, "a").parameters["p"] == expected


def test_a_change_of_strategy_is_refused():
    second = {"parameters": {"p": "b"}, "parameter_merge_strategies": {"p": "merge"}}
    [error] = checked(declaring("string"), environments=[{"parameters": {"p": "a"}}, second])
    assert (error.position.file, "overwrite in an earlier" in error.message) == ("env2.yaml", True)


def test_empty_environments_and_sections_are_harmless():
    environments = ["", "# nothing", "parameters:\nresource_registry:\n  resources:\n"]
    assert checked(declaring("string"), environments=environments) == []


@pytest.mark.parametrize(
    ("default", "environment"),
    [
        ("hunter2", ""),
        ("[a,\n      hunter2]", ""),
        ("null", "parameters: {p: hunter2}"),
        ("null", "parameters: {misspelt: hunter2}"),
        ("null", "parameters:\n  p: a\n  p: hunter2"),
        ("null", "parameters:\n  p: 'hunter2"),
    ],
)
def test_a_hidden_value_is_in_no_diagnostic(default, environment):
    main = hot(f"parameters:\n  p: {{type: number, hidden: true, default: {default}}}")
    diagnostics = checked(main, environments=[environment])
    assert diagnostics
    assert "hunter2" not in repr(diagnostics)


def test_a_hidden_value_written_in_the_calling_template_is_masked():
    main = hot("resources:\n  a:\n    type: a.yaml\n    properties:\n      p: hunter2")
    [error] = checked(main, {"a.yaml": declaring("number", hidden=True)})
    assert error.source_line == "      p: ******"


def test_hidden_parameters_are_marked_in_both_dialects():
    cfn = {"AWSTemplateFormatVersion": "2010-09-09"}
    cfn["Parameters"] = {"p": {"Type": "String", "NoEcho": "TRUE"}}
    for template in (cfn, declaring("string", hidden=True)):
        assert open_frame(template, p="a").parameters["p"] == Secret("a")


def test_an_immutable_parameter_may_not_change():
    frame = open_frame(declaring("number", immutable=True, hidden=True), p="1")
    frame.refuse_immutable_changes({"p": Secret(1)})
    frame.refuse_immutable_changes({})
    with pytest.raises(TemplateError, match="immutable"):
        frame.refuse_immutable_changes({"p": Secret(2)})
