"""Formats a plan as text or JSON. Harms are shown twice: with each change, and in the summary."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from stoker.cli.terminal import Line, Span
from stoker.cli.views.diagnostics import diagnostic_json
from stoker.cli.views.drift import refresh_json, refresh_lines
from stoker.cli.views.sweep import blocker_lines, removal_lines
from stoker.cli.views.text import column_width, count, name_list, padded
from stoker.cli.views.values import change_lines, value_lines
from stoker.model.plan import Change, OutputChange, Plan, Verb
from stoker.model.shell import shell_command
from stoker.model.values import Value, display

_SIGNS: dict[Verb, tuple[str, str]] = {
    "create": ("+", "good"),
    "update": ("~", "warn"),
    "replace": ("±", "special"),
    "delete": ("-", "bad"),
}
_REPLACEMENTS = {
    "create-first": "the new object is created before the old object is deleted",
    "hand-over": "the old object first releases what both need, such as a port or an address",
    "delete-first": "the old object is deleted before the new object is created",
}
_HARMS: dict[str, Span] = {
    "downtime": ("Downtime", "warning"),
    "new_address": ("New IP address", "warning"),
    "data_loss": ("DATA WILL BE LOST", "alarm"),
}
_INDENT = "      "
_MAX_CREATES = 50


def plan_json(plan: Plan) -> dict[str, Value]:
    return {
        "stack": plan.stack,
        "new": plan.new,
        "changes": [display(asdict(change, dict_factory=_as_json)) for change in plan.changes],
        "outputs": [asdict(output, dict_factory=_as_json) for output in plan.outputs],
        "loses_data": plan.loses_data,
        "exposure": plan.exposure,
        "absent_inputs": plan.absent_inputs,
        **refresh_json(plan),
        "blockers": [
            {"resource": path, **asdict(each)}
            for path, blockers in plan.blockers.items()
            for each in blockers
        ],
        "removals": [asdict(each) for each in plan.removals],
        "moves": [{"from": old, "to": new} for old, new in plan.moves],
        "readers": plan.readers,
        "renames": [{"from": old, "to": new} for old, new in plan.renames],
        "warnings": [diagnostic_json(each) for each in plan.diagnostics],
    }


def _as_json(fields: list[tuple[str, Value]]) -> dict[str, Value]:
    """Only a value with unknown parts has the key `after_unknown`."""
    return {name: value for name, value in fields if value or name != "after_unknown"}


def plan_lines(plan: Plan, *, brief: bool = False) -> Iterator[Line]:
    """`brief` lists only the first of many new resources."""
    yield from refresh_lines(plan)
    if not (plan.changes or plan.outputs or plan.removals or plan.moves):
        yield [("No changes.", "success"), f" Stack {plan.stack} needs nothing done."]
        return
    harmless = [change for change in plan.changes if change.action == "create" and not change.harms]
    unlisted = {change.resource for change in harmless[_MAX_CREATES:]} if brief else set()
    listed = [
        change
        for change in plan.changes
        if change.action != "create" or change.resource not in unlisted
    ]
    yield from removal_lines(plan.removals)
    for old, new in plan.moves:
        yield ["  ", ("→", "active"), " ", (new, "strong"), (f"  moved from {old}", "active")]
    names = column_width([change.resource for change in listed])
    types = column_width([change.type for change in listed])
    for change in listed:
        sign, style = _SIGNS[change.action]
        kind: Span = (change.type, "dim")
        tail = (
            [*padded(kind, types), (label, style)] if (label := _action_label(change)) else [kind]
        )
        yield ["  ", (sign, style), " ", *padded((change.resource, "strong"), names), *tail]
        yield from _consequences(change)
        yield from blocker_lines(plan.blockers.get(change.resource, ()), _INDENT)
        yield from _properties(change)
    if unlisted:
        yield ["  ", _SIGNS["create"], f" … and {len(unlisted):,} more, which `stoker plan` lists"]
    if plan.outputs:
        yield from [[]] if listed or plan.moves else []
        yield [("Outputs:", "strong")]
    for output in plan.outputs:
        yield from _output(output)
        if readers := plan.readers.get(output.name):
            yield [_INDENT, (f"# read by {name_list(readers)}", "warn")]
    if plan.exposure:
        yield from ([], [("Exposure:", "strong")])
    risky = {text for change in plan.changes for text in change.exposure}
    for text in plan.exposure:
        yield ["  ", (text, "warn") if text in risky else text]
    yield []
    yield from _summary(plan)


def _action_label(change: Change) -> str:
    if change.replacement:
        return f"replace ({change.replacement})"
    if change.state_only:
        return "update in the state only"
    if change.action == "update":
        return "rebuild" if change.rebuild else "update in place"
    return "" if change.action == "create" else "retain" if change.retained else change.action


def _consequences(change: Change) -> Iterator[Line]:
    if harms := [span for harm, span in _HARMS.items() if harm in change.harms]:
        yield [_INDENT, *[part for span in reversed(harms) for part in (span, "  ")][:-1]]
    notes = [
        "" if change.note or change.retained else _REPLACEMENTS.get(change.replacement or ""),
        "the old object stays in the cloud" if change.retained else "",
        f"because of {name_list(change.because_of)}" if change.because_of else "",
        *change.note.splitlines(),
    ]
    for note in filter(None, notes):
        yield [_INDENT, (f"# {note}", "dim")]


def _output(output: OutputChange) -> Iterator[Line]:
    label: Line = ["  ", _SIGNS[output.action], " ", (output.name, "strong")]
    if output.note:
        yield [*label, (f"  # {output.note}", "dim")]
    elif output.action == "update":
        yield from change_lines(label, output.before, output.after)
    else:
        value = output.after if output.action == "create" else output.before
        yield from list(value_lines(label, value)) or [label]


def _properties(change: Change) -> Iterator[Line]:
    for each in [*change.settings, *change.properties]:
        if change.action in ("update", "replace"):
            remark = ("  forces replacement" if each.forces_replacement else "", "special")
            yield from change_lines(each.name, each.before, each.after, remark)
        elif change.action == "create":
            yield from value_lines(each.name, each.after)


def _summary(plan: Plan) -> Iterator[Line]:
    for old, new in plan.renames:
        command = shell_command("stoker state move", plan.stack, old, new)
        if plan.from_project:
            command = f"add `{old}: {new}` under `moved` in stoker.yaml"
        yield [f"{old} → {new} looks like a rename. To keep the object: ", (command, "active")]
    counts = Counter(
        "retain" if _action_label(change) == "retain" else change.action for change in plan.changes
    )
    styles = [*((verb, style) for verb, (_, style) in _SIGNS.items()), ("retain", "dim")]
    parts = [(f"{counts[v]:,} to {v}", style) for v, style in styles if counts[v]]
    if plan.moves:
        parts.insert(0, (f"{len(plan.moves):,} to move", "active"))
    if plan.outputs:
        parts.append((f"{count(len(plan.outputs), 'output')} to change", "warn"))
    if parts:
        yield [("Plan: ", "strong"), *[span for part in parts for span in (part, ", ")][:-1], "."]
    for harm, label in _HARMS.items():
        if harmed := [change.resource for change in plan.changes if harm in change.harms]:
            yield [label, ": ", name_list(harmed)]
    if lost := [f"{each.kind} {each.id}" for each in plan.removals if each.loses_data]:
        yield [_HARMS["data_loss"], ": ", name_list(lost)]
    if plan.blockers:
        yield [
            ("Blocked", "error"),
            f": {name_list(list(plan.blockers))}. All else that can go will go.",
        ]
        yield ["To have Stoker clear a blocker, add ", ("--remove-blocker ID", "active"), "."]
