"""Write the list of proven types, and the reference in docs/types.

python -m tools.type_reference
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from stoker.operations.type_reference import SUPPORT, PropertyInfo
from stoker.operations.type_reference.type_info import PROVEN
from stoker.resources import catalogue
from stoker.stacks import Stacks, TypeInfo

ROOT = Path(__file__).parent.parent
PAGES = ROOT / "docs" / "types"

_STAMP = "<!-- Generated from the types' schemas by `python -m tools.type_reference`. -->"
_INTRODUCTION = """\
# Resource types

`stoker types [TYPE]` prints the same. Every type also has the attribute `show`. A type is *proven*
when the [lifecycle suite](../../tests/resources/lifecycle) creates and deletes it on
[real OpenStack services](../../tools/lab/README.md), some of which have
[stand-ins](../other-types.md#how-far-they-are-proven) behind them. To write your own, see
[Adding a type](../adding-a-type.md).

For completion and underlining in an editor, run `stoker types --json-schema > hot.schema.json`,
and begin a template with `# yaml-language-server: $schema=hot.schema.json`.
"""


def proven() -> str:
    """The types of the resources in the lifecycle cases that run on the lab."""
    names = set()
    for file in (ROOT / "tests/resources/lifecycle/cases").glob("*.py"):
        for case in import_module(f"tests.resources.lifecycle.cases.{file.stem}").CASES:
            patches = ["", *(change.patch for change in case.changes if change.on_lab)]
            for patch in patches if case.on_lab else ():
                resources = case.resources(case.full, patch).values()
                names |= {catalogue().get(resource["type"]).name for resource in resources}
    return "".join(f"{name}\n" for name in catalogue().names() if name in names)


def pages() -> dict[str, str]:
    families = defaultdict(list)
    for type in Stacks().types():
        families["AWS" if type.name.startswith("AWS::") else type.name.split("::")[1]].append(type)
    no_op = {name for name, types in families.items() if all(t.support == "no-op" for t in types)}
    written = {"README.md": _index(families, no_op)}
    for family in families.keys() - no_op:
        written[f"{family.lower()}.md"] = _page(family, families[family])
    return {name: "\n".join([_STAMP, *lines]).rstrip() + "\n" for name, lines in written.items()}


def _index(families: dict[str, list[TypeInfo]], no_op: set[str]) -> Iterator[str]:
    yield _INTRODUCTION
    rows = []
    for family, types in sorted(families.items()):
        totals = Counter(type.support for type in types)
        link = family if family in no_op else f"[{family}]({family.lower()}.md)"
        rows.append([link, *(str(totals[key] or "") for key in SUPPORT)])
    yield from _table(["Family", *SUPPORT.values()], rows)


def _page(family: str, types: Sequence[TypeInfo]) -> Iterator[str]:
    yield f"# {family} types\n"
    for type in types:
        retired = f" Retired: use `{type.successor}`." if type.successor else ""
        yield f"## {type.name}\n"
        yield f"{_text(type.description)}{retired} *{SUPPORT[type.support]}.*\n"
        if type.support == "not-built":
            continue
        yield from _properties("Property", type.properties)
        yield from _properties("Update policy", type.update_policy)
        rows = [[f"`{item.name}`", item.type, _text(item.description)] for item in type.attributes]
        yield from _table(["Attribute", "Type", "Meaning"], rows)


def _properties(heading: str, properties: Sequence[PropertyInfo]) -> Iterator[str]:
    rows = [
        [f"`{item.name}`", item.type, item.change or "", _text(item.remarks)] for item in properties
    ]
    return _table([heading, "Type", "A change", "Meaning"], rows)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from (f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))
        yield ""


def _text(words: str) -> str:
    """As Markdown for a table's cell. What is between backticks stays as it is."""
    escaped = re.sub(r"(`[^`]*`)|([<*\\])", lambda match: match[1] or f"\\{match[2]}", words)
    return " ".join(escaped.replace("|", r"\|").split())


def main() -> None:
    PROVEN.write_text(proven())
    PAGES.mkdir(exist_ok=True)
    for stale in PAGES.glob("*.md"):
        stale.unlink()
    for name, text in pages().items():
        (PAGES / name).write_text(text)


if __name__ == "__main__":
    main()
