"""The formatting of plans, diagnostics and tables."""

import pytest

from stoker.cli.terminal import out
from stoker.cli.views.diagnostics import diagnostic_lines
from stoker.cli.views.plan import plan_json, plan_lines
from stoker.cli.views.text import table
from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.plan import Change, Plan, PropertyChange

SCRIPT = "".join(f"step {number}\n" for number in range(100))


@pytest.fixture(autouse=True)
def _no_colour(monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)


def shown(*changes, **more):
    return out.render(plan_lines(Plan("web", False, list(changes), **more)))


@pytest.mark.parametrize("wrap", [str, lambda text: {"files": [{"content": text}]}])
def test_long_text_is_a_line_diff_even_inside_a_map(wrap):
    edit = PropertyChange("user_data", wrap(SCRIPT), wrap(SCRIPT.replace("step 50", "step fifty")))
    lines = [
        " ".join(line.split()) for line in shown(Change("a", "T", "update", [edit])).split("\n")
    ]
    assert [line for line in lines if "step" in line] == [
        *["step 48", "step 49"],
        *["- step 50", "+ step fifty"],
        *["step 51", "step 52"],
    ]


def test_a_replacement_says_what_forces_it_and_what_it_costs():
    size = PropertyChange("size", 2, 1, forces_replacement=True)
    volume = Change("disk", "V", "replace", [size], "delete-first", harms=["data_loss"])
    link = Change("link", "A", "replace", replacement="create-first", because_of=["disk"])
    text = shown(volume, link, renames=[("old one", "new")])

    assert "size: 2 → 1  forces replacement" in text
    assert "replace (delete-first)" in text
    assert "because of disk" in text
    assert "stoker state move web 'old one' new" in text
    assert text.endswith("Plan: 2 to replace.\nDATA WILL BE LOST: disk\n")
    assert plan_json(Plan("web", False, [volume]))["changes"][0]["properties"] == [
        {"name": "size", "before": 2, "after": 1, "forces_replacement": True}
    ]


def test_users_text_cannot_act_on_the_terminal():
    nasty = "[bold]\x1b[2J\x9b\r\u202e\ud800"
    edit = PropertyChange(nasty, f"a\n{nasty}", nasty)
    text = shown(Change(nasty + "\nforged", nasty, "update", [edit], note=nasty))
    assert text.replace("\n", "").isprintable()
    assert r"[bold]\x1b[2J\x9b\r\u202e\ud800\nforged" in text


@pytest.mark.parametrize(("lead", "wide"), [("    type: ", 0), ("名前: ", 2), ("x" * 5000, 0)])
def test_a_diagnostic_points_at_its_column(lead, wide):
    position = Position("main.yaml", 12, len(lead) + 1)
    mistake = Diagnostic("error", "no such type", position, "Try Net", "net", lead + "Nett")
    head, source, caret, hint, *_ = out.render(diagnostic_lines([mistake])).split("\n")

    assert head == f"{position}: error: net: no such type"
    assert caret.index("^") == source.index("Nett") + wide
    assert len(source) < 200
    assert hint == "  hint: Try Net"


def test_a_table_aligns_wide_characters_and_drops_empty_columns():
    text = out.render(table(["NAME", "NOTE", "ID"], [["名前前", "", "1"], ["a", "", "2"]]))
    assert text == "NAME    ID\n名前前  1\na       2\n"


def test_a_brief_plan_shortens_only_the_list_of_new_resources():
    changes = [Change(f"new{number}", "T", "create") for number in range(1000)]
    changes += [Change(f"old{number}", "T", "delete") for number in range(100)]
    text = out.render(plan_lines(Plan("web", False, changes), brief=True))
    assert (text.count(" new"), text.count(" old")) == (50, 100)
    assert "950 more" in text
