"""The dependency graph as source text for Graphviz and for Mermaid.

An arrow points from a resource to what it waits for. Users' text appears only in labels.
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


def dot(picture: ReportData) -> str:
    ids, inside = _index(picture)

    def body(scope: str, indent: str) -> Iterator[str]:
        for each in inside[scope]:
            label = _dot_text(each.path.rpartition("/")[2], each.type)
            if not each.nested:
                yield f"{indent}{ids[each.path]} [label={label}];"
                continue
            yield f"{indent}subgraph cluster_{ids[each.path]} {{"
            yield f"{indent}  {ids[each.path]} [label={label}, shape=folder, style=bold];"
            yield from body(each.path, indent + "  ")
            yield f"{indent}}}"

    lines = [
        "digraph {",
        f'  graph [rankdir=RL, style=rounded, color="{_WRITTEN}"];',
        "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];",
        f'  edge [fontname=Helvetica, fontsize=9, color="{_WRITTEN}", fontcolor="{_WRITTEN}"];',
        *body("", "  "),
    ]
    for link in picture.links:
        label = _dot_text(*wrap(link.reason, _REASON_COLUMNS))
        look = f', style=dashed, color="{_INFERRED}", fontcolor="{_INFERRED}"' * link.inferred
        lines.append(f"  {ids[link.resource]} -> {ids[link.waits_for]} [label={label}{look}];")
    return "\n".join([*lines, "}", ""])


def mermaid(picture: ReportData) -> str:
    ids, inside = _index(picture)

    def body(scope: str, indent: str) -> Iterator[str]:
        for each in inside[scope]:
            name, type = _mermaid_text(each.path.rpartition("/")[2]), _mermaid_text(each.type)
            if not inside[each.path]:
                yield f'{indent}{ids[each.path]}["{name}<br>{type}"]'
                continue
            yield f'{indent}subgraph {ids[each.path]}["{name}"]'
            yield from body(each.path, indent + "  ")
            yield f"{indent}end"

    lines = ["flowchart RL", *body("", "  ")]
    for link in picture.links:
        arrow, reason = "-.->" if link.inferred else "-->", _mermaid_text(link.reason)
        lines.append(f'  {ids[link.resource]} {arrow}|"{reason}"| {ids[link.waits_for]}')
    return "\n".join([*lines, ""])


def _index(picture: ReportData) -> tuple[dict[str, str], dict[str, list[Resource]]]:
    """An identifier for each path, and what each scope holds."""
    ids = {each.path: f"r{number}" for number, each in enumerate(picture.resources)}
    inside = defaultdict(list)
    for each in picture.resources:
        scope = each.path.rpartition("/")[0]
        inside[scope if scope in ids else ""].append(each)
    return ids, inside


def _dot_text(*lines: str) -> str:
    """Graphviz reads entities and backslash sequences even in a plain string."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " "}
    table = str.maketrans(escapes)
    return '"' + "\\n".join(visible(each).translate(table) for each in lines) + '"'


def _mermaid_text(text: str) -> str:
    """Mermaid finds HTML, Markdown, icons and its own keywords in a label, but not in entities."""
    special = r"[^\w ./,':-]|(?<!:):(?!:)|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |^[-\d ](?=[ .])"
    return re.sub(special, lambda found: f"#{ord(found[0])};", visible(text))
