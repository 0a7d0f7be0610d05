"""Formats plans as a comment for a pull request.

Users' text appears only in code spans and code blocks, where GitHub and GitLab show it literally
and notify nobody.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from stoker.cli.terminal import safe, text_of
from stoker.cli.views.plan import plan_lines
from stoker.cli.views.text import count
from stoker.model.plan import Change, Plan
from stoker.stacks import Target

MAX_BYTES = 65_000
"""GitHub allows 65,536 characters. The rest is for a line that the pipeline adds."""

_HARMS = {
    "data_loss": ("CAUTION", "Data will be lost"),
    "downtime": ("WARNING", "Downtime"),
    "new_address": ("WARNING", "New IP address"),
}
_VERBS = ("delete", "replace", "update", "create")
_MAX_ITEMS = 50
_MAX_TEXT = 300
_RESERVE = 200
"""Bytes kept free for a closing line."""
_MIN_SECTION = 3000
_SIGN = re.compile(r"( {2}| {8})([-+~±])( .*)")
_LONG_RUN = re.compile("(`{20})`+")


def plans_markdown(plans: Sequence[tuple[Plan, Target]], unplanned: Mapping[str, str] = {}) -> str:
    """One section for each plan. Those with the worst harms come first, and all share the space.

    `unplanned` has the reason for each stack that could not be planned.
    """
    ordered = sorted(plans, key=lambda item: _plan_rank(item[0]))
    reasons = [f"> - {_code(name)}: {_code(reason)}" for name, reason in unplanned.items()]
    alert = [
        "> [!CAUTION]",
        f"> **Not planned** ({len(reasons):,})",
        *_fitting(reasons, _MIN_SECTION),
        "",
    ]
    sections = ["\n".join(alert)] if reasons else []
    room = MAX_BYTES - _RESERVE - _size("".join(sections))
    for index, (plan, target) in enumerate(ordered):
        share = max(room // sum(it.has_changes or it is plan for it, _ in ordered[index:]), 0)
        idle = sum(not it.has_changes for it, _ in ordered[index + 1 :])
        section = _section(plan, target, max(share - idle * _RESERVE, _MIN_SECTION))
        if (room := room - _size(section) - 1) < 0:
            sections.append(f"{count(len(ordered) - index, 'more stack')} did not fit.\n")
            break
        sections.append(section)
    return "\n".join(sections)


def _section(plan: Plan, target: Target, room: int) -> str:
    lines = [f"### Plan for the {'new ' * plan.new}stack {_code(plan.stack)}", ""]
    alerts = [(kind, title, items) for kind, title, items in _alerts(plan) if items]
    for index, (kind, title, items) in enumerate(alerts):
        # The alerts may take half of the room, and the details get the rest.
        share = (room // 2 - _size("\n".join(lines))) // (len(alerts) - index)
        listed = _fitting([f"> - {item}" for item in items[:_MAX_ITEMS]], share)
        more = [f"> - and {len(items) - len(listed):,} more"] if len(listed) < len(items) else []
        lines += [f"> [!{kind}]", f"> **{title}** ({len(items):,})", *listed, *more, ""]
    where = f"project {_code(target.project)}, region {_code(target.region)}"
    cloud = f"cloud {_code(target.cloud)}, " if target.cloud else ""
    lines += [f"**{_summary(plan)}** in {cloud}{where}.", ""]
    if plan.has_changes or plan.drift:
        lines += _details(plan, room - _size("\n".join(lines)) - 2 * _RESERVE)
    return "\n".join(lines)


def _alerts(plan: Plan) -> Iterator[tuple[str, str, list[str]]]:
    for harm, (kind, title) in _HARMS.items():
        harmed = (change for change in plan.changes if harm in change.harms)
        yield kind, title, [f"{_code(it.resource)} ({_verb(it)} {_code(it.type)})" for it in harmed]
    openings = dict.fromkeys(text for change in plan.changes for text in change.exposure)
    yield "WARNING", "New exposure", list(map(_code, openings))
    yield (
        "WARNING",
        "Changes made by hand will be overwritten",
        [
            f"{_code(drift.resource)}: {_code(', '.join(drift.overwritten))}"
            for drift in plan.drift
            if drift.overwritten
        ],
    )
    yield "WARNING", "Inputs of the last run are missing", list(map(_code, plan.absent_inputs))
    read = [f"{_code(name)}: {_code(', '.join(stacks))}" for name, stacks in plan.readers.items()]
    yield "WARNING", "Outputs that other stacks read will change", read
    yield "NOTE", "Not read from the cloud", list(map(_code, plan.unread))
    yield "NOTE", "Warnings", list(dict.fromkeys(_code(str(it)) for it in plan.diagnostics))


def _verb(change: Change) -> str:
    return "rebuild" if change.rebuild else change.action


def _summary(plan: Plan) -> str:
    counts = Counter(
        "retain" if change.retained and change.action == "delete" else change.action
        for change in plan.changes
    )
    parts = [f"{counts[verb]:,} to {verb}" for verb in (*_VERBS[::-1], "retain") if counts[verb]]
    parts += [f"{len(plan.moves):,} to move"] if plan.moves else []
    parts += [f"{count(len(plan.outputs), 'output')} to change"] if plan.outputs else []
    return ", ".join(parts) or ("No resource changes" if plan.has_changes else "No changes")


def _details(plan: Plan, room: int) -> list[str]:
    lines = _diff_lines(plan)
    shown, note = _fitting(lines, room), []
    if len(shown) < len(lines):
        changes = [
            replace(change, properties=[]) if change.action == "create" else change
            for change in sorted(plan.changes, key=_rank)
        ]
        lines = _diff_lines(replace(plan, changes=changes))
        shown = _fitting(lines, room)
        cut = f", and {count(len(lines) - len(shown), 'more line')}" * (len(shown) < len(lines))
        note = [f"Left out to fit a comment: the properties of new resources{cut}.", ""]
    opening = ["<details><summary>Details</summary>", "", "```diff"]
    return [*opening, *shown, "```", "", "</details>", "", *note]


def _diff_lines(plan: Plan) -> list[str]:
    lines = []
    for spans in plan_lines(plan):
        line = _clipped("".join(safe(text_of(span)) for span in spans))
        if signed := _SIGN.fullmatch(line):
            # Only a sign in the first column is coloured.
            line = signed[2] + signed[1] + signed[3]
        # An indented line cannot end the code block.
        lines.append(f"    {line}" if line.lstrip().startswith("`") else line)
    return lines


def _rank(change: Change) -> tuple[int, int]:
    harms = (index for index, harm in enumerate(_HARMS) if harm in change.harms)
    return next(harms, len(_HARMS) + (not change.exposure)), _VERBS.index(change.action)


def _plan_rank(plan: Plan) -> tuple[bool, int]:
    harmless = len(_HARMS) + 1
    return not plan.has_changes, min((_rank(it)[0] for it in plan.changes), default=harmless)


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        if (room := room - _size(line) - 1) < 0:
            break
        kept.append(line)
    return kept


def _code(text: str) -> str:
    # GitHub does not recognise a code span whose delimiter is very long.
    text = _LONG_RUN.sub(r"\1…", _clipped(safe(text))) or " "
    delimiter = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{delimiter}{padding}{text}{padding}{delimiter}"


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "…"


def _size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))
