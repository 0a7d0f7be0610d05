"""Writes the template and the environment as YAML in which every text stays text."""

import re
import sys
from collections.abc import Mapping
from textwrap import indent

import yaml

from stoker.model.values import Value
from stoker.operations.from_cloud.draft import Call, Parameter

_VERSION = "wallaby"
_NUMBER_OR_FLAG = re.compile(r"[-+]?(0[ox][\da-f_]+|[\d_]*\.?[\d_]*e[-+]?\d+|\d+)|[yn.]", re.I)
"""PyYAML leaves these unquoted, but other YAML readers do not take them as text."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        """Escape the characters that cannot be seen."""
        self.allow_unicode = text.isprintable()
        super().write_double_quoted(text, False)
        self.allow_unicode = True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    style = None
    if not text.isprintable():
        is_block = text.endswith("\n") and not text.endswith("\n\n")
        style = "|" if is_block and text.replace("\n", "").isprintable() else '"'
    elif _NUMBER_OR_FLAG.fullmatch(text):
        style = "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _call(dumper: _Dumper, call: Call) -> yaml.Node:
    return dumper.represent_mapping("tag:yaml.org,2002:map", call, flow_style=True)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(Call, _call)


def _dump(value: Mapping[str, Value]) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


def _section(title: str, entries: Mapping[str, Value]) -> str:
    blocks = (indent(_dump({name: entry}), "  ") for name, entry in entries.items())
    return f"\n{title}:\n" + "\n".join(blocks) if entries else ""


def template_text(parameters: Mapping[Parameter, str], resources: Mapping[str, Value]) -> str:
    declared = {
        name: {
            "type": "string" if isinstance(parameter.value, str) else "json",
            "description": parameter.description,
            **({"hidden": True} if parameter.hidden else {}),
        }
        for parameter, name in sorted(parameters.items(), key=lambda pair: pair[1])
    }
    head = _dump({"heat_template_version": _VERSION})
    return head + _section("parameters", declared) + _section("resources", resources)


def environment_text(parameters: Mapping[Parameter, str]) -> str:
    values = {name: parameter.value for parameter, name in parameters.items()}
    return _dump({"parameters": dict(sorted(values.items()))})
