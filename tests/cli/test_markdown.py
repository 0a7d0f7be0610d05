"""`plan --format markdown`, and showing a saved plan."""

import pytest
from markdown_it import MarkdownIt

from stoker.cli.views.markdown import plans_markdown
from stoker.stacks import Change, Diagnostic, OutputChange, Plan, PropertyChange, Target
from tests.support.world import hot, resource

TARGET = Target("cloud", "project", "id", "region")
HOSTILE = [
    "MARK ` @octocat #1",
    "`MARK`` | <script>alert(1)</script>",
    "MARK\n```\n</details>\n# heading\n/merge",
    "MARK\r\n\n~~~ [link](https://example.com) ![image](x) <!--",
    "MARK " + "`" * 400,
    "MARK\\` *bold* &amp; \u2028 \u202e",
]


def tokens(markdown):
    for token in MarkdownIt("commonmark").enable("table").parse(markdown):
        yield from token.children or [token]


def plan_with(text, number=1):
    changes = [
        Change(
            f"{text}{index}",
            text,
            "replace",
            [PropertyChange(text, text, {text: [text, f"\n{text}"]})],
            harms=["data_loss", "downtime", "new_address"],
            exposure=[text],
            note=text,
        )
        for index in range(number)
    ]
    plan = Plan(text, False, changes, [Diagnostic("warning", text)], renames=[(text, text)])
    plan.outputs, plan.absent_inputs = [OutputChange(text, "create", None, text)], [text]
    return plan


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_appears_only_as_code(text):
    markdown = plans_markdown([(plan_with(text), Target(text, text, text, text))])
    harmless = plans_markdown([(plan_with("MARK"), TARGET)])

    def structure(markdown):
        return [
            (t.type, "" if t.type in ("code_inline", "fence") else t.content)
            for t in tokens(markdown)
        ]

    assert structure(markdown) == structure(harmless)
    assert all("MARK" not in content for _, content in structure(markdown))
    assert not any(line.startswith("/") for line in markdown.splitlines())


@pytest.mark.parametrize(
    ("text", "stacks"), [("web", 1), ("😀" * 500, 1), ("😀" * 500, 40), ("web", 3)]
)
def test_any_number_of_changes_fits_a_comment(text, stacks):
    plan = plan_with(text, 5000 if text == "web" and stacks == 1 else 60 // stacks + 1)
    markdown = plans_markdown([(plan, TARGET)] * stacks)
    assert len(markdown.encode()) <= 65_536
    assert markdown.count("<details>") == markdown.count("</details>") > 0
    assert f"**Data will be lost** ({len(plan.changes):,})" in markdown


def test_the_harm_is_shown_even_if_it_is_the_last_of_many_changes():
    changes = [Change(f"web/{n}", "OS::Heat::None", "create") for n in range(5000)]
    changes.append(Change("disk", "OS::Cinder::Volume", "delete", harms=["data_loss"]))
    plans = [(Plan("idle", False), TARGET), (Plan("shop", False, changes), TARGET)]
    head, details = plans_markdown(plans).split("<details>")
    assert head.index("`disk`") < head.index("5,000 to create, 1 to delete")
    assert details.index("disk") < details.index("web/0") < details.index("more lines")
    assert "`idle`\n\n**No changes**" in details


def test_a_saved_plan_is_shown_as_it_was_planned(stoker):
    key = resource("OS::Nova::KeyPair", name={"get_param": "secret"})
    parameters = {"secret": {"type": "string", "hidden": True, "default": "hunter2-hunter2"}}
    disk = resource("OS::Cinder::Volume", size=1)
    stoker.up(hot({"key": key, "disk": disk}, parameters=parameters))
    stoker.write(hot({"net": resource("OS::Neutron::Net", name="new")}))
    for format in ("text", "json", "markdown"):
        planned = stoker(f"plan demo -t main.yaml --sandbox --out saved --format {format}").stdout
        assert stoker(f"show --plan saved --format {format}").stdout == planned
        assert "disk" in planned and "hunter2" not in planned
    assert planned.index("Data will be lost") < planned.index("<details>")

    assert "not for other" in stoker("show other --plan saved", 1).stderr
    stoker("show --plan saved --json --format markdown", 2)
    stoker("protect demo")
    assert "has changed since" in stoker("show demo --plan saved").stderr
