"""The dependency graph as source text for Graphviz and for Mermaid.

An arrow points from a resource to its dependency. Users' text appears only in labels.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from textwrap import wrap

from stoker.model.report_data import ReportData, Resource
from stoker.report.text import visible

_INFERRED = "#c2570c"
_WRITTEN = "#64748b"
_REASON_COLUMNS = 30


def dot(report: ReportData) -> str:
    ids, inside = _index(report)

    def body(scope: str, indent: str) -> Iterator[str]:
        for resource in inside[scope]:
            label = _dot_text(resource.path.rpartition("/")[2], resource.type)
            if not resource.nested:
                yield f"{indent}{ids[resource.path]} [label={label}];"
                continue
            yield f"{indent}subgraph cluster_{ids[resource.path]} {{"
            yield f"{indent}  {ids[resource.path]} [label={label}, shape=folder, style=bold];"
            yield from body(resource.path, indent + "  ")
            yield f"{indent}}}"

    lines = [
        "digraph {",
        f'  graph [rankdir=RL, style=rounded, color="{_WRITTEN}"];',
        "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];",
        f'  edge [fontname=Helvetica, fontsize=9, color="{_WRITTEN}", fontcolor="{_WRITTEN}"];',
        *body("", "  "),
    ]
    for link in report.links:
        label = _dot_text(*wrap(link.reason, _REASON_COLUMNS))
        style = f', style=dashed, color="{_INFERRED}", fontcolor="{_INFERRED}"' * link.inferred
        lines.append(f"  {ids[link.resource]} -> {ids[link.waits_for]} [label={label}{style}];")
    for number, group in enumerate(report.link_groups):
        label = _dot_text(*wrap(group.reason, _REASON_COLUMNS))
        style = f'style=dashed, color="{_INFERRED}"'
        lines.append(f"  g{number} [label={label}, shape=ellipse, {style}];")
        lines += [f"  {ids[path]} -> g{number} [{style}];" for path in group.resources]
        lines += [f"  g{number} -> {ids[path]} [{style}];" for path in group.waits_for]
    return "\n".join([*lines, "}", ""])


def mermaid(report: ReportData) -> str:
    ids, inside = _index(report)

    def body(scope: str, indent: str) -> Iterator[str]:
        for resource in inside[scope]:
            name, type = (
                _mermaid_text(resource.path.rpartition("/")[2]),
                _mermaid_text(resource.type),
            )
            if not inside[resource.path]:
                yield f'{indent}{ids[resource.path]}["{name}<br>{type}"]'
                continue
            yield f'{indent}subgraph {ids[resource.path]}["{name}"]'
            yield from body(resource.path, indent + "  ")
            yield f"{indent}end"

    lines = ["flowchart RL", *body("", "  ")]
    for link in report.links:
        arrow, reason = "-.->" if link.inferred else "-->", _mermaid_text(link.reason)
        lines.append(f'  {ids[link.resource]} {arrow}|"{reason}"| {ids[link.waits_for]}')
    for number, group in enumerate(report.link_groups):
        lines.append(f'  g{number}(["{_mermaid_text(group.reason)}"])')
        lines += [f"  {ids[path]} -.-> g{number}" for path in group.resources]
        lines += [f"  g{number} -.-> {ids[path]}" for path in group.waits_for]
    return "\n".join([*lines, ""])


def _index(report: ReportData) -> tuple[dict[str, str], dict[str, list[Resource]]]:
    """An identifier for each path, and the resources in each scope."""
    ids = {resource.path: f"r{number}" for number, resource in enumerate(report.resources)}
    inside = defaultdict(list)
    for resource in report.resources:
        scope = resource.path.rpartition("/")[0]
        inside[scope if scope in ids else ""].append(resource)
    return ids, inside


def _dot_text(*lines: str) -> str:
    """Graphviz reads entities and backslash sequences even in a plain string."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " "}
    table = str.maketrans(escapes)
    return '"' + "\\n".join(visible(line).translate(table) for line in lines) + '"'


def _mermaid_text(text: str) -> str:
    """Mermaid finds HTML, Markdown, icons and its own keywords in a label, but not in entities."""
    special = r"[^\w ./,':-]|(?<!:):(?!:)|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |^[-\d ](?=[ .])"
    return re.sub(special, lambda match: f"#{ord(match[0])};", visible(text))
