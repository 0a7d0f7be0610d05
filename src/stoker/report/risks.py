"""The consequences that a reviewer must not miss, for the header and for each change."""

from collections import defaultdict

from stoker.model.plan import Change, Drift, Plan
from stoker.model.report_data import ReportData
from stoker.model.sweep import Swept
from stoker.report.markup import escape, fragment, resource_link

RISKS = {
    "data_loss": "Data loss",
    "downtime": "Downtime",
    "exposure": "Exposure",
    "new_address": "New IP address",
    "overwrite": "Overwrites a hand change",
}
"""The label of each risk, the worst first."""

_LEADING_ITEMS = 3


def change_risks(change: Change) -> list[str]:
    found = [*change.harms, "exposure" if change.exposure else ""]
    return [risk for risk in RISKS if risk in found]


def swept_risks(swept: Swept) -> list[str]:
    return ["data_loss"] if swept.loses_data and swept.fate in ("planned", "deleted") else []


def drift_risks(drift: Drift) -> list[str]:
    return ["overwrite"] if drift.overwritten else []


def risk_list(report: ReportData) -> str:
    """One line for each risk, with the resources that have it."""
    tab = "objects" if report.sweep else "changes"
    items: dict[str, list[str]] = defaultdict(list)
    for change in report.plan.changes if report.plan else ():
        for risk in change_risks(change):
            detail = f" {escape('; '.join(change.exposure))}" if risk == "exposure" else ""
            items[risk].append(resource_link(change.resource, tab) + detail)
    for drift in report.plan.drift if report.plan else ():
        for risk in drift_risks(drift):
            items[risk].append(resource_link(drift.resource, tab))
    removals = report.plan.removals if report.plan else []
    for swept in report.sweep.objects if report.sweep else removals:
        for risk in swept_risks(swept):
            items[risk].append(escape(f"{swept.kind} {swept.name or swept.id}"))
    lines = "".join(_line(risk, items[risk], tab) for risk in RISKS if items[risk])
    lines += _other_exposure(report.plan) if report.plan else ""
    title = "Risks in the plan of this run" if report.runs else "Risks"
    return f'<ul class=risks aria-label="{title}">{lines}</ul>' if lines else ""


def _line(risk: str, items: list[str], tab: str) -> str:
    label = f"{RISKS[risk]}: {len(items):,}"
    badge = f'<a class="badge risk {risk}" href="{fragment(tab, show=risk)}">{label}</a>'
    return f"<li>{badge}<div>{_shortened(items, ', ')}</div></li>"


def _other_exposure(plan: Plan) -> str:
    """The plan's exposure, apart from the openings that are listed with their changes."""
    listed = {text for change in plan.changes for text in change.exposure}
    if not (items := [escape(text) for text in plan.exposure if text not in listed]):
        return ""
    badge = f'<span class="badge">Connections: {len(items):,}</span>'
    return f"<li>{badge}<div>{_shortened(items, '; ')}</div></li>"


def _shortened(items: list[str], separator: str) -> str:
    text = separator.join(items[:_LEADING_ITEMS])
    if rest := items[_LEADING_ITEMS:]:
        more = f"<summary>and {len(rest):,} more</summary>"
        text += f" <details>{more}{separator.join(rest)}</details>"
    return text
