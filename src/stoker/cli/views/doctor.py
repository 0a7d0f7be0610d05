"""The findings of `stoker doctor`, as text and as JSON."""

import platform
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from itertools import groupby

from stoker.cli.terminal import Line
from stoker.cli.views.text import column_width, count, name_list, padded
from stoker.model.values import Value
from stoker.stacks import Diagnosis, Finding

_STYLES = {"ok": "good", "note": "dim", "warning": "warning", "error": "error"}
_STATUS_WIDTH = max(map(len, _STYLES))
_MOST_NAMES = 3


def diagnosis_json(diagnosis: Diagnosis) -> dict[str, Value]:
    return {
        "ok": diagnosis.ok,
        "stoker": version("stoker"),
        "python": platform.python_version(),
        "findings": [asdict(finding) for finding in diagnosis.findings],
    }


def diagnosis_lines(diagnosis: Diagnosis) -> Iterator[Line]:
    for section, findings in groupby(diagnosis.findings, lambda finding: finding.section):
        yield [(section.capitalize(), "strong")]
        yield from _section_lines(list(findings))
        yield []
    statuses = Counter(finding.status for finding in diagnosis.findings)
    totals = f" {count(statuses['error'], 'error')}, {count(statuses['warning'], 'warning')}."
    yield [("Ready.", "success") if diagnosis.ok else ("Not ready.", "error"), totals]


def _section_lines(findings: list[Finding]) -> Iterator[Line]:
    columns = column_width([finding.subject for finding in findings])
    indent = " " * (_STATUS_WIDTH + 4)
    # Neighbours with the same remedy share one line for it.
    for remedy, alike in groupby(findings, lambda finding: finding.remedy):
        for finding in alike:
            names = finding.details.get("rules_out")
            message = finding.message
            message += f", which rules out {name_list(names, _MOST_NAMES)}" if names else ""
            status = padded((finding.status, _STYLES[finding.status]), _STATUS_WIDTH)
            yield ["  ", *status, *padded(finding.subject, columns), message]
        if remedy:
            yield [indent, (remedy, "active")]
