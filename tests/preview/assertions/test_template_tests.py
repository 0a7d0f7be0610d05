"""`stoker test`."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples"

TEMPLATE = """\
heat_template_version: wallaby
parameters:
  size: {type: number, default: 1, constraints: [{range: {min: 1}}]}
  label: {type: string, default: plain}
resources:
  data: {type: OS::Cinder::Volume, properties: {size: {get_param: size}}}
outputs:
  label: {value: {get_param: label}}
  status: {value: {get_attr: [data, status]}}
"""


@pytest.fixture
def run(stoker):
    def run(text, status=0):
        stoker.write(TEMPLATE)
        stoker.write(text, "main.test.yaml")
        (file,) = stoker.json("test", status)["files"]
        return file["steps"]

    return run


def failures(steps):
    return [(each["line"], each["message"]) for step in steps for each in step["failures"]]


@pytest.mark.parametrize("file", sorted(EXAMPLES.rglob("*.test.yaml")), ids=lambda f: f.name)
def test_the_examples_pass(stoker, file):
    stoker(f"test {file}")


def test_each_example_has_a_test():
    texts = {file: file.read_text() for file in EXAMPLES.rglob("*.yaml")}
    used = {
        (file.parent / name).resolve()
        for file, text in texts.items()
        for name in re.findall(r"type: (\S+\.yaml)", text)
    }
    roots = [f for f, text in texts.items() if "heat_template_version" in text and f not in used]
    assert roots and all(file.with_suffix(".test.yaml") in texts for file in roots)


def test_the_documented_test_passes(stoker):
    (text,) = re.findall(r"```yaml\n(# web.*?)```", (ROOT / "docs/testing.md").read_text(), re.S)
    shutil.copy(EXAMPLES / "web-server.yaml", ".")
    stoker.write(text, "web-server.test.yaml")
    assert "3 passed" in stoker("test").stdout


def test_a_failure_shows_its_line_and_both_values(run):
    steps = run(
        """\
steps:
- expect:
  - $.outputs.label = 'other'
  - $.outputs.label = 'plain' and (resource('data').properties.size >= 2)
  - assert: $.changes.select($.action)
    equals: [update]
  - {each: resource, name: all are kept, assert: $.deletion_policy = Retain}
  - resource('date').id
  - $.outputs.label
- expect: ["$.changes = []"]
""",
        status=1,
    )
    assert [step["status"] for step in steps] == ["failed", "passed"]
    assert [(line, text.partition(": ")[2]) for line, text in failures(steps)] == [
        (3, 'expected "other", got "plain"'),
        (4, "expected at least 2, got 1"),
        (5, 'expected ["update"], got ["create"]'),
        (7, 'expected "Retain", got "Delete"'),
        (8, "it cannot be checked: the stack has no resource 'date'"),
        (9, 'expected true, got "plain"'),
    ]


def test_steps_update_one_stack_and_do_not_inherit_inputs(run):
    run(
        """\
parameters: {label: shared}
steps:
- parameters: {label: first}
- command: plan
  parameters: {size: 2}
  expect: ["$.changes[0].properties = [size]", $.outputs.label = shared]
- expect: ["$.changes = []", $.outputs.status = available]
- command: down
  expect: ["$.changes[0].harms = [data_loss]"]
"""
    )


def test_a_value_that_a_plan_does_not_know_is_no_pass(run):
    steps = run("steps:\n- command: plan\n  expect: [$.outputs.status != error]\n", status=1)
    assert "does not know yet" in failures(steps)[0][1]


def test_an_expected_error_must_happen_and_match(run):
    steps = run(
        """\
steps:
- {parameters: {size: 0}, error: size}
- {parameters: {size: 0}, error: quota}
- {error: size}
- {}
""",
        status=1,
    )
    assert [step["status"] for step in steps] == ["passed", "failed", "failed", "skipped"]
    assert failures(steps[2:]) == [(4, 'expected an error with "size", but up succeeded')]


def test_an_unexpected_error_skips_the_later_steps(run):
    steps = run("steps:\n- parameters: {size: 0}\n- {}\n", status=1)
    assert [step["status"] for step in steps] == ["failed", "skipped"]


def test_an_opening_from_a_hidden_range_is_not_shown(stoker):
    web = (EXAMPLES / "web-server.yaml").read_text()
    stoker.write(web.replace("default: 192.0.2.0/24", "default: 203.0.113.77/24\n    hidden: true"))
    expect = [{"each": "opening", "assert": "$.source.split('/')", "equals": 1}]
    stoker.write({"steps": [{"command": "plan", "expect": expect}]}, "main.test.yaml")
    said = stoker("test --junit-xml out.xml", 1).output + Path("out.xml").read_text()
    assert "0.0.0.0" in said and "203.0.113" not in said


def test_the_projects_rules_apply(stoker, run):
    stoker.write({"rules": [{"name": "tiny", "assert": "$.parameters.size < 2"}]}, "stoker.yaml")
    run("steps:\n- {}\n- {parameters: {size: 2}, error: tiny}\n")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "no list of steps"),
        ("step:\n- {}\n", 1, 'no test section "step"'),
        ("steps:\n- expects: []\n", 2, 'no key of a step "expects"'),
        ("steps:\n- command: apply\n", 2, 'no command "apply"'),
        ("steps:\n- expect: $.name\n", 2, "expect must be a list"),
        ("steps:\n- expect: [true]\n", 2, "must be a string"),
        ("steps:\n- expect: [a]\n  expect: [b]\n", 3, "also on line 2"),
        ("steps:\n- error: a\n  expect: [b]\n", 3, "no result to check"),
        ("steps:\n- {template: size.yaml, error: size}\n", 2, "size.yaml does not exist"),
        ("steps:\n- expect: [{each: resource, where: $.name = a, assert: a}]\n", 2, "selects no"),
        ("stack: shop\nsteps: [{}]\n", 1, 'no stack in the project file "shop"'),
    ],
)
def test_a_mistake_in_a_test_fails_it(run, text, line, message):
    ((found_line, found),) = failures(run(text, status=1))
    assert found_line == line and message in found


def test_finding_no_test_is_a_failure(stoker):
    assert "no *.test.yaml" in stoker("test", 1).stderr


def test_junit_has_each_step_and_keeps_text_as_text(stoker):
    stoker.write(TEMPLATE)
    stoker.write('steps:\n- name: "a <b> & \\e"\n- error: x\n- {}\n', "main.test.yaml")
    stoker("test --junit-xml out/junit.xml", 1)
    (suite,) = ElementTree.parse("out/junit.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert suite[0].get("name") == "a <b> & \\x1b"
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["skipped"]]
    assert suite[1][0].text.startswith("main.test.yaml:3:")
