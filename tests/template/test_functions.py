"""The functions: Heat's edge cases, and what they do with Unknown and Secret."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoker.model.errors import TemplateError
from stoker.model.values import Secret, Unknown, display, has_secret, is_known, reveal
from stoker.template import VERSIONS
from tests.support.templates import Siblings, evaluate, open_frame, with_outputs
from tests.template.calls import Calls

X = {"get_attr": ["r", "x"]}
LATER = Unknown("later")
CFN = "2010-09-09"


def replace(template, **params):
    return {"str_replace": {"template": template, "params": params}}


def repeat(template, permutations=True, **loops):
    return {"repeat": {"for_each": loops, "template": template, "permutations": permutations}}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (replace("ab a", a="1", ab="2"), "2 1"),
        (replace("abc", ab="1", bc="2"), "1c"),
        (replace("abcd", ab="1", bcd="2"), "a2"),
        (replace("a b", a="b", b="a"), "b a"),
        (replace("a b c", a=None, b=True, c={"z": 1, "y": [2]}), ' True {"y": [2], "z": 1}'),
        ({"list_join": [",", ["a", None], None, [{"k": 1}]]}, 'a,,{"k": 1}'),
        ({"str_split": [",", "a,b", "-1"]}, "b"),
        ({"str_split": [",", None]}, None),
        (repeat("a-b", a=["1", "2"], b=["3", "4"]), ["1-3", "1-4", "2-3", "2-4"]),
        (repeat("a-b", False, a=["1", "2"], b=["3", "4"]), ["1-3", "2-4"]),
        (repeat({"a": ["a"]}, a={"k": 0}), [{"k": ["k"]}]),
        (repeat("a", a=None), []),
        ({"map_merge": [{"a": {"b": 1}}, None, {"a": {"c": 2}}]}, {"a": {"c": 2}}),
        ({"map_replace": [{"a": "b"}, {"keys": {"a": "c"}, "values": {"b": [1]}}]}, {"c": [1]}),
        ({"list_concat_unique": [[1, {"a": 1}], None, [{"a": 1}, 2]]}, [1, {"a": 1}, 2]),
        ({"filter": [[None, [1]], [1, None, [1]]]}, [1]),
        ({"contains": ["b", "abc"]}, True),
        ({"digest": ["MD5", "é"]}, "3406877694691ddd1dfb0aca54681407"),
        (
            {"make_url": {"scheme": "db", "password": "a/b", "host": "::1", "query": {"p": "/ &"}}},
            "db://:a%2Fb@[::1]?p=/+%26",
        ),
        ({"yaql": {"expression": "$.data.select($ * 2)", "data": [1, 2]}}, [2, 4]),
        ([1, {"if": [False, 2]}, {"a": {"if": [False, 3]}}], [1, {}]),
        ({"if": [True, 1, {"Ref": "never read"}]}, 1),
        ({"get_param": "OS::project_id"}, "project-id"),
    ],
)
def test_results(call, expected):
    assert evaluate(call) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ({"Fn::Select": ["1", '["a", "b"]']}, "b"),
        ({"Fn::Select": [5, ["a"]]}, ""),
        ({"Fn::Base64": "as it is"}, "as it is"),
        ({"Fn::MemberListToMap": ["K", "V", [".member.0.K=a", ".member.0.V=b=c"]]}, {"a": "b=c"}),
        ({"Fn::If": [{"Fn::Not": [{"Fn::Equals": [1, "1"]}]}, "y", "n"]}, "y"),
        ({"Ref": "AWS::StackId"}, "arn:openstack:heat::project-id:stacks/demo/stack-id"),
        ({"Fn::GetAZs": ""}, ["nova"]),
    ],
)
def test_cloudformation_results(call, expected):
    assert evaluate(call, CFN) == expected


@pytest.mark.parametrize(
    ("call", "version", "words"),
    [
        ({"list_join": [",", ["a"], ["b"]]}, "2015-04-30", "wrong form"),
        ({"get_attr": ["r"]}, "2015-04-30", "wrong form"),
        ({"if": [False, 1]}, "2018-08-31", "wrong form"),
        (repeat("a", a={"k": 0}), "2016-04-08", "must be a list"),
        (repeat("a", a=[1]), "2021-04-16", "must be a string"),
        (repeat("ab", False, a=["1"], b=[]), "2021-04-16", "differ in length"),
        (
            {"str_replace_strict": {"template": "ab", "params": {"ab": 1, "a": 2}}},
            "2021-04-16",
            '"a"',
        ),
        ({"str_replace_vstrict": {"template": "a", "params": {"a": []}}}, "2021-04-16", "empty"),
        ({"map_replace": [{"a": 1, "b": 2}, {"keys": {"a": "b"}}]}, "2021-04-16", "already"),
        ({"resource_facade": "metadata"}, "2021-04-16", "no parent"),
    ],
)
def test_invalid_calls(call, version, words):
    with pytest.raises(TemplateError, match=words):
        evaluate(call, version)


def test_a_later_function_runs_as_data_as_in_heat_but_with_a_warning():
    warnings, call = [], {"str_split": [",", "a,b"]}
    assert evaluate(call, "2015-04-30", warnings=warnings) == call
    assert "2015-10-15" in warnings[0].suggestion


def test_a_missing_path_keeps_heats_value_and_names_the_nearest_key():
    warnings = []
    parameters = {"p": {"type": "json", "default": {"host": ["a"]}}}
    paths = {"wrong": {"get_param": ["p", "hots"]}, "right": {"get_param": ["p", "host", "0"]}}
    frame = open_frame(with_outputs(paths, parameters=parameters), warnings=warnings)
    assert [frame.output(name, Siblings()) for name in ("wrong", "right", "wrong")] == ["", "a", ""]
    assert evaluate({"get_attr": ["r", "x", "hots"]}, x={"host": 1}, warnings=warnings) is None
    assert [diagnostic.suggestion for diagnostic in warnings] == ['did you mean "host"?'] * 2


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ({"list_concat": [[X], ["a"]]}, [LATER, "a"]),
        ({"map_merge": [{"a": X, "b": X}, {"a": 1}]}, {"a": 1, "b": LATER}),
        (replace("a", a="1", unused=X), "1"),
        ({"contains": ["a", [X, "a"]]}, True),
    ],
)
def test_the_known_parts_of_a_result_are_kept(call, expected):
    assert evaluate(call, x=LATER) == expected


def test_repeat_over_unknown_items_keeps_its_length_and_shape():
    first, second = evaluate(repeat({"ip": "A/32", "port": "22"}, A=[X, "192.0.2.1"]), x=LATER)
    assert isinstance(first["ip"], Unknown)
    assert (first["port"], second) == ("22", {"ip": "192.0.2.1/32", "port": "22"})


def test_unknown_results_are_equal_only_for_the_same_call():
    one, same, other = (evaluate(replace(text, a=X), x=LATER) for text in ("a1", "a1", "a2"))
    assert one == same != other
    assert "later" in str(one)


@pytest.mark.parametrize(
    "call",
    [
        {"digest": [X, "a"]},
        {"make_url": {"port": X}},
        {"str_split": [",", "a", X]},
        {"yaql": {"expression": "int($.data)", "data": X}},
        {"yaql": {"expression": X}},
        {"get_param": X},
        {"get_resource": X},
        {"get_file": X},
        {"get_attr": ["r", "y", X]},
        {"map_replace": [{"a": 1, "b": 2}, {"keys": {"a": X, "b": X}}]},
    ],
)
@pytest.mark.parametrize("secret", ["hunter2 )", "98765"])
def test_no_message_shows_a_secret(call, secret):
    shown = []
    try:
        shown.append(display(evaluate(call, x=Secret(secret), y={"a": 1}, warnings=shown)))
    except TemplateError as error:
        shown += error.diagnostics
    assert secret not in repr(shown)


def _outputs(template, wrap):
    """Every output, with each generated parameter's value passed through `wrap`."""
    frame = open_frame(template)
    for name in template["parameters"]:
        frame.parameters[name] = wrap(name, frame.parameters[name])
    results = {}
    for name in frame.outputs:
        try:
            results[name] = frame.output(name, Siblings())
        except TemplateError as error:
            results[name] = error
    return results


def _agrees(partial, whole):
    if isinstance(partial, list) and isinstance(whole, list):
        return len(partial) == len(whole) and all(map(_agrees, partial, whole))
    if isinstance(partial, dict) and isinstance(whole, dict):
        return partial.keys() == whole.keys() and all(_agrees(partial[k], whole[k]) for k in whole)
    return isinstance(partial, Unknown) or partial == whole


class Hiding(Calls):
    """Passes many arguments through parameters, which a test can then hide or withhold."""

    def usually(self, value):
        return self.passed(value) if self.random.random() < 0.3 else super().usually(value)


@settings(max_examples=15)
@given(st.integers())
def test_partial_results_agree_with_final_results(seed):
    template = Hiding(VERSIONS[-1], seed).template(4)
    whole = _outputs(template, lambda name, value: value)
    for name, partial in _outputs(template, lambda name, value: Unknown(name)).items():
        if not isinstance(whole[name], TemplateError):
            assert _agrees(partial, whole[name]), template["outputs"][name]


@settings(max_examples=15)
@given(st.integers())
def test_a_secret_changes_no_result_and_makes_dependent_results_secret(seed):
    template = Hiding(VERSIONS[-1], seed).template(4)
    clear = _outputs(template, lambda name, value: value)
    for name, result in _outputs(template, lambda name, value: Secret(value)).items():
        call = template["outputs"][name]["value"][0]
        if isinstance(clear[name], TemplateError):
            assert isinstance(result, TemplateError), call
        else:
            assert reveal(result) == clear[name] and is_known(result), call
            if "if" not in call and "get_param" not in call:
                assert has_secret(result) == ('"get_param"' in json.dumps(call)), call


words = st.text("ab,", max_size=6)


@given(words, st.dictionaries(words.filter(bool), st.sampled_from("ab"), max_size=4))
def test_str_replace_never_rescans_and_ignores_the_order_of_params(template, params):
    marked = {key: f"<{index}>" for index, key in enumerate(params)}
    expected = evaluate(replace(template, **marked))
    for key, mark in marked.items():
        expected = expected.replace(mark, params[key])
    assert evaluate(replace(template, **dict(reversed(params.items())))) == expected


@given(words, st.sampled_from([",", "ab"]))
def test_joining_undoes_splitting(text, delimiter):
    assert evaluate({"list_join": [delimiter, {"str_split": [delimiter, text]}]}) == text
