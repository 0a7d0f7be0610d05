"""The rows of the Changes tab: a plan's changes, and the changes that it found in the cloud."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field

from stoker.model.plan import Change, Drift, OutputChange, Plan, PropertyChange
from stoker.model.sweep import Swept
from stoker.model.values import MASK, Value, display
from stoker.report.risks import change_risks, drift_risks, swept_risks
from stoker.report.text import short_path
from stoker.report.values import difference, without_unset, yaml_like_lines

_MAX_LINES = 200
_DRIFT_LABELS = {"changed": "changed by hand", "missing": "missing", "broken": "broken"}


@dataclass(slots=True)
class _Row:
    action: str
    """The filter that shows the row."""
    label: str
    title: str
    type: str
    resource: str | None = None
    """None if the row is not about one of the stack's resources."""
    physical_id: str | None = None
    position: str = ""
    risks: list[str] = field(default_factory=list)
    exposure: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    properties: list[Value] = field(default_factory=list)


def change_rows(plan: Plan) -> list[Value]:
    rows = [
        *map(_removal, plan.removals),
        *map(_change, plan.changes),
        *map(_output, plan.outputs),
        *map(_drift, plan.drift),
        *map(_unread, plan.unread),
    ]
    return [asdict(row) for row in rows]


def _change(change: Change) -> _Row:
    notes = [
        change.note,
        "The old object stays in the cloud." if change.retained else "",
        f"Because of {', '.join(change.because_of)}." if change.because_of else "",
    ]
    properties = [*change.settings, *change.properties]
    return _Row(
        change.action,
        _label(change),
        change.resource,
        change.type,
        resource=change.resource,
        physical_id=display(change.physical_id),
        position=short_path(change.position),
        risks=change_risks(change),
        exposure=change.exposure,
        notes=list(filter(None, notes)),
        properties=list(_properties(properties, is_new=change.action == "create")),
    )


def _label(change: Change) -> str:
    if change.replacement:
        return f"replace ({change.replacement})"
    if change.state_only:
        return "update in the state only"
    if change.action == "delete" and change.retained:
        return "retain"
    return "rebuild" if change.rebuild else change.action


def _output(output: OutputChange) -> _Row:
    row = _Row("output", f"{output.action} output", output.name, "")
    if output.note:
        row.notes = [output.note]
    else:
        value = PropertyChange("value", output.before, output.after)
        row.properties = list(_properties([value], is_new=output.action == "create"))
    return row


def _removal(swept: Swept) -> _Row:
    row = _Row("delete", "delete", swept.name or swept.id, swept.kind, physical_id=swept.id)
    row.risks, row.notes = swept_risks(swept), ["It is outside the stack, and blocks a deletion."]
    return row


def _drift(drift: Drift) -> _Row:
    row = _Row("drift", _DRIFT_LABELS[drift.state], drift.resource, drift.type, drift.resource)
    row.physical_id, row.risks = display(drift.physical_id), drift_risks(drift)
    if drift.state == "missing":
        row.notes.append("The cloud no longer has this object.")
    if drift.properties:
        row.notes.append("The stack's value is marked -, and the cloud's value is marked +.")
    row.notes += drift.obstacles
    row.properties = list(_properties(drift.properties, is_new=False))
    for shown in row.properties:
        is_overwritten = shown["name"] in drift.overwritten
        shown["remark"] = "overwritten by this plan" if is_overwritten else "left alone"
    return row


def _unread(path: str) -> _Row:
    note = "The cloud would not show this resource, so the plan trusts the state."
    return _Row("unread", "not read", path, "", path, notes=[note])


def _properties(changes: Iterable[PropertyChange], *, is_new: bool) -> Iterator[Value]:
    for change in changes:
        if lines := _lines(change, is_new):
            remark = "forces replacement" if change.forces_replacement else ""
            yield {"name": change.name, "remark": remark, "lines": lines}


def _lines(change: PropertyChange, is_new: bool) -> list[tuple[str, str]]:
    before, after = without_unset(change.before), without_unset(change.after)
    if is_new:
        lines = [] if after in (None, [], {}) else [(" ", line) for line in yaml_like_lines(after)]
    elif before == after == MASK:
        lines = [("@", "a secret that changes")]
    else:
        lines = difference(before, after) or [("@", "only hidden values or line endings differ")]
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [("@", f"{len(lines) - _MAX_LINES:,} more lines")]
    return lines
