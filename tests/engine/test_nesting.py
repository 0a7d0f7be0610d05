"""Outputs of nested stacks are final when they are read, or they are errors."""

from pathlib import Path

import pytest

from stoker.stacks import Observer, TemplateError
from tests.support.world import attr, hot, resource, unknown_value

SCENARIO = Path(__file__).parent / "nested-outputs" / "main.yaml"


def value(expression):
    return resource("OS::Heat::Value", value=expression)


def fake_resource(text, **more):
    return resource("OS::Heat::TestResource", value=text, **more)


def test_a_connection_string_is_built_from_nested_outputs(world):
    assert world.up(SCENARIO) == {"connection": "mysql+pymysql://glance@192.0.2.10/glance"}


@pytest.mark.parametrize("waits", [(0, 0), (0, 9), (9, 0)])
def test_an_output_is_complete_under_every_schedule(world, waits):
    inner = hot(
        {
            "host": fake_resource("db", wait_secs=waits[0]),
            "port": fake_resource("3306", wait_secs=waits[1]),
        },
        {"address": {"list_join": [":", [attr("host", "output"), attr("port", "output")]]}},
    )
    template = hot(
        {"reader": fake_resource(attr("inner", "address")), "inner": resource("inner.yaml")},
        {"read": attr("reader", "output")},
    )
    assert world.up(template, files={"inner.yaml": inner}) == {"read": "db:3306"}


FAILING = """\
heat_template_version: wallaby
resources:
  word: {type: OS::Heat::RandomString}
outputs:
  good: {value: fine}
  bad:
    value: {list_join: [",", {get_attr: [word, value]}]}
"""


def test_a_failing_output_is_an_error_at_its_reader(world):
    template = hot({"inner": resource("inner.yaml"), "reader": value(attr("inner", "bad"))})
    [failure] = world.try_up(template, files={"inner.yaml": FAILING}).failures
    assert failure.resource == "reader"
    assert "'bad'" in failure.message and "inner.yaml:7" in failure.message


def test_a_failing_output_that_nobody_reads_blocks_nothing(world):
    template = hot({"inner": resource("inner.yaml")}, {"good": attr("inner", "good")})
    assert world.up(template, files={"inner.yaml": FAILING}) == {"good": "fine"}


def test_an_output_and_its_reader_can_be_added_together(world):
    world.up(
        hot({"inner": resource("inner.yaml")}), files={"inner.yaml": hot({"a": fake_resource("a")})}
    )
    inner = hot(
        {"a": fake_resource("a"), "b": fake_resource("b", wait_secs=5)},
        {"new": attr("b", "output")},
    )
    template = hot(
        {"inner": resource("inner.yaml"), "reader": fake_resource(attr("inner", "new"))},
        {"read": attr("reader", "output")},
    )
    assert world.changes(template, files={"inner.yaml": inner}) == {
        "inner/b": "create",
        "reader": "create",
    }
    assert world.up(template, files={"inner.yaml": inner}) == {"read": "b"}


MISSING_PATH = hot(
    {"net": resource("OS::Neutron::Net"), "reader": value(attr("net", "show", "nmae"))}
)


def test_a_missing_path_that_only_a_run_can_find_is_a_warning(world):
    class Warnings(Observer, list):
        warning = list.append

    world.up(MISSING_PATH, observer=(warnings := Warnings()))
    [warning] = warnings
    assert warning.position.file == "main.yaml" and "name" in warning.suggestion


def test_strict_makes_that_warning_an_error_in_the_run_and_then_in_the_plan(world):
    assert [failure.resource for failure in world.try_up(MISSING_PATH, strict=True).failures] == [
        "reader"
    ]
    with pytest.raises(TemplateError, match="nmae"):
        world.plan(MISSING_PATH, strict=True)


def test_a_failure_is_reported_by_every_stack_around_it(world):
    files = {
        "a.yaml": hot({"b": resource("b.yaml")}),
        "b.yaml": hot({"c": fake_resource("x", fail=True)}),
    }
    outcome = world.try_up(hot({"a": resource("a.yaml")}), files=files)
    assert "resources.a.resources.b.resources.c" in outcome.reason
    assert world.states() == dict.fromkeys(["a", "a/b", "a/b/c"], "CREATE_FAILED")


def test_groups_that_multiply_past_the_limit_are_refused_before_they_are_expanded(world):
    member = resource("OS::Heat::None")
    for _ in range(9):
        member = resource("OS::Heat::ResourceGroup", count=10, resource_def=member)
    with pytest.raises(TemplateError, match="STOKER_MAX_RESOURCES"):
        world.plan(hot({"bomb": member}))


def test_recursion_ends_on_a_condition_that_only_the_run_can_decide(world):
    inner = hot(
        {
            "digit": unknown_value("0"),
            "deeper": {**resource("inner.yaml", go=attr("digit", "value")), "condition": "go"},
        },
        parameters={"go": {"type": "string"}},
        conditions={"go": {"equals": [{"get_param": "go"}, "1"]}},
    )
    world.up(hot({"top": resource("inner.yaml", go="1")}), files={"inner.yaml": inner})
    assert [*world.ids()] == ["top", "top/digit", "top/deeper", "top/deeper/digit"]


def test_a_nested_resource_says_that_its_deletion_waits_for_the_stacks_readers(world):
    class Waits(Observer, set):
        def waiting(self, path, what):
            self.add((path, what))

    inner = hot({"server": resource("OS::Heat::None")})
    outer = {"db": resource("db.yaml"), "web": resource("OS::Heat::None", depends_on="db")}
    world.up(hot(outer), files={"db.yaml": inner})
    world.down(observer=(waits := Waits()))
    assert ("db/server", "all that needs db to be deleted") in waits
