"""Input that would never finish, or would not fit in memory, is refused with the cause."""

import pytest

from stoker.model.errors import StokerError, TemplateError
from tests.support.templates import Siblings, checked, evaluate, hot, open_frame, source

HUNDRED = list(map(str, range(100)))


def template(**resources):
    return {"heat_template_version": "wallaby", "resources": resources}


def value(expression):
    return template(a={"type": "OS::Heat::Value", "properties": {"value": expression}})


def group(count, member=None):
    properties = {"count": count, "resource_def": member or {"type": "OS::Heat::None"}}
    return {"type": "OS::Heat::ResourceGroup", "properties": properties}


def nested(depth, wrap, innermost):
    for _ in range(depth):
        innermost = wrap(innermost)
    return innermost


def patterned(pattern, text):
    parameter = {"type": "string", "default": text, "constraints": [{"allowed_pattern": pattern}]}
    return {"heat_template_version": "wallaby", "parameters": dict.fromkeys("abc", parameter)}


def chain(length, width):
    def level(kind):
        return template(**{f"r{n}": {"type": kind} for n in range(width)})

    files = {f"{n}.yaml": level(f"{n + 1}.yaml") for n in range(1, length)}
    return level("1.yaml"), files | {f"{length}.yaml": level("OS::Heat::None")}


OVER_LIMIT = {
    "aliases": (
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)),
        "VALUES",
    ),
    "aliases of text": (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 1000}]", "TEXT_BYTES"),
    "deep aliases": (
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)),
        "DEPTH",
    ),
    "brackets": ("[" * 100_000, "DEPTH"),
    "JSON": ('{"a":' * 100_000 + "1" + "}" * 100_000, "DEPTH"),
    "JSON text": (
        hot(f"parameters: {{p: {{type: json, default: '{'[' * 500}{']' * 500}'}}}}"),
        "DEPTH",
    ),
    "dashes": ("- " * 100_000, "DEPTH"),
    "a billion": (template(a=group(10**9)), "RESOURCES"),
    "groups of groups": (template(a=group(1000, group(1000, group(1000)))), "RESOURCES"),
    "repeat": (
        value({"repeat": {"for_each": dict.fromkeys("abcde", HUNDRED), "template": "a"}}),
        "VALUES",
    ),
    "growing text": (
        value(
            nested(9, lambda v: {"str_replace": {"template": "a" * 99, "params": {"a": v}}}, "b")
        ),
        "TEXT_BYTES",
    ),
    "yaql time": (value({"yaql": {"expression": "pow(9, pow(9, 9))"}}), "YAQL_SECONDS"),
    "yaql size": (value({"yaql": {"expression": "'a' * 9000000000"}}), "TEXT_BYTES"),
    "pattern": (patterned("(a|aa)+$", "a" * 80 + "!"), "PATTERN_SECONDS"),
}


@pytest.mark.parametrize("name", OVER_LIMIT)
def test_excessive_input_is_refused_once_naming_the_limit(name):
    main, limit = OVER_LIMIT[name]
    [error] = checked(main)
    assert error.position
    assert error.suggestion.endswith(f"STOKER_MAX_{limit}")


def test_yaql_works_after_its_process_was_ended():
    with pytest.raises(TemplateError, match="more than 1 s"):
        evaluate({"yaql": {"expression": "sequence().select(pow(9, 99999)).sum()"}})
    assert evaluate({"yaql": {"expression": "6 * 7"}}) == 42


def test_evaluation_stops_after_the_first_exceeded_limit():
    runaway = OVER_LIMIT["repeat"][0]["resources"]["a"]
    frame = open_frame(template(a=runaway, b=runaway))
    for name in "ab":
        with pytest.raises(TemplateError) as caught:
            frame.resolve(name, Siblings())
        assert [diagnostic.resource for diagnostic in caught.value.diagnostics] == ["a"]


def test_a_pattern_with_large_counts_is_matched():
    assert "does not match" in checked(patterned("((a{999}){999}){999}", "a"))[0].message
    assert checked(patterned("[a-z]{1,1000000}", "a")) == []


def test_templates_that_multiply_are_refused_before_any_is_opened():
    with pytest.raises(TemplateError, match="STOKER_MAX_RESOURCES"):
        open_frame(*chain(9, 10))


@pytest.mark.parametrize(
    "resource",
    [
        {"type": "main.yaml"},
        group(2, {"type": "main.yaml"}),
        {"type": "OS::Heat::Stack", "properties": {"template": {"get_file": "main.yaml"}}},
    ],
)
def test_a_template_that_includes_itself(resource):
    [error] = checked(template(a=resource))
    assert "includes itself: main.yaml -> main.yaml" in error.message


@pytest.mark.parametrize("given", [{}, {"path": ""}])
def test_a_template_may_include_itself_until_a_condition_stops_it(given):
    main = hot("""
        parameters: {path: {type: string}}
        resources:
          deeper:
            type: main.yaml
            condition: {not: {equals: [{get_param: path}, xxx]}}
            properties: {path: {list_join: ["", [{get_param: path}, x]]}}
        """)
    assert checked(main, **given) == []


def test_a_limit_can_be_raised(monkeypatch):
    assert checked(*chain(64, 1)) == []
    [error] = checked(*chain(65, 1))
    assert "nested more than 64 deep" in error.message
    monkeypatch.setenv("STOKER_MAX_NESTING", "65")
    assert checked(*chain(65, 1)) == []


def test_a_large_file_is_read_up_to_the_limit(monkeypatch):
    assert checked(hot("description: " + "x" * 2**24).encode()) == []
    monkeypatch.setenv("STOKER_MAX_FILE_BYTES", "100")
    with pytest.raises(TemplateError, match="larger than 100 bytes"):
        source(hot("#" * 100))


def test_a_limit_that_is_not_a_number(monkeypatch):
    monkeypatch.setenv("STOKER_MAX_DEPTH", "deep")
    with pytest.raises(StokerError, match="STOKER_MAX_DEPTH"):
        checked(hot(""))


def test_checking_stops_after_too_many_errors():
    resources = {f"r{n}": {"type": "OS::Heat::None", "depends_on": f"q{n}"} for n in range(1200)}
    stopped, *errors = checked(template(**resources))
    assert ("stopped after" in stopped.message, len(errors)) == (True, 1000)
