"""Masks hidden values in the source lines that diagnostics quote."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator

from stoker.model.values import MASK
from stoker.template.document import List, Map, Mark, YamlDocument, position
from stoker.template.parser import Template

_DEFAULT = re.compile(r"(\b[Dd]efault[\"']?\s*:\s*)(\S.*)?")
_COMMENT = re.compile(r"\s+#.*")
_VALUE_IN_KEY = re.compile(r"(?<!:)(:(?!:)|[=\s]).+", re.DOTALL)
_PUBLIC_SECTIONS = ("resource_registry", "parameter_merge_strategies", "encrypted_param_names")


def masked_key(key: str) -> str:
    """Mask the value in `name:value` or `name=value`, which YAML reads as one key."""
    return _VALUE_IN_KEY.sub(rf"\1{MASK}", key)


def template_lines(lines: list[str], template: Template) -> list[str]:
    """Each line is cut where the default of a hidden parameter begins."""
    document, dialect = template.document, template.version.dialect
    masked = list(lines)
    for name in (parameter.name for parameter in template.parameters.values() if parameter.hidden):
        declaration = document.root[dialect("parameters")][name]
        if isinstance(declaration, Map) and (key := dialect("default")) in declaration:
            for mark in _marks(declaration[key], declaration.marks[key][1]):
                start = position(document.file, mark)
                if start.line <= len(masked) and len(masked[start.line - 1]) >= start.column:
                    masked[start.line - 1] = masked[start.line - 1][: start.column - 1] + MASK
    return masked


def broken_template_lines(lines: list[str]) -> list[str]:
    """Mask every default and the lines under it, as it is not known which are hidden."""
    masked, default_indent = [], None
    for line in lines:
        indent = len(line) - len(line.lstrip(" \t-"))
        if default_indent is not None and (indent > default_indent or not line.strip()):
            masked.append("")
            continue
        default_indent = indent if _DEFAULT.search(line) else None
        masked.append(_DEFAULT.sub(rf"\1{MASK}", line))
    return masked


def environment_lines(
    lines: list[str], document: YamlDocument, public: Container[str]
) -> list[str]:
    """Keep only text that is known to be safe. `public` names the parameters not hidden."""
    starts: dict[int, list[tuple[int, bool]]] = defaultdict(list)
    for mark, is_public in _environment_marks(document.root, public):
        start = position(document.file, mark)
        starts[start.line].append((start.column - 1, is_public))
    # A key that is given twice has lost the marks of its first value.
    for warning in document.warnings:
        starts.pop(warning.position.line if warning.position else 0, None)
    return [_public_part(line, sorted(starts[n])) for n, line in enumerate(lines, 1)]


def _public_part(line: str, starts: list[tuple[int, bool]]) -> str:
    """Text before the line's first key or value is the end of a value from the line above."""
    if not starts or line[: starts[0][0]].strip(" \t-,[]{}"):
        return ""
    cuts = [column for column, is_public in starts if not is_public and column < len(line)]
    return line[: cuts[0]] + MASK if cuts else _COMMENT.sub("", line)


def _environment_marks(root: object, public: Container[str]) -> Iterator[tuple[Mark, bool]]:
    if not isinstance(root, Map):
        return
    for name, section in root.items():
        key_mark, value_mark = root.marks[name]
        yield key_mark, masked_key(name) == name
        if name in _PUBLIC_SECTIONS or not isinstance(section, Map):
            yield from ((mark, name in _PUBLIC_SECTIONS) for mark in _marks(section, value_mark))
            continue
        for key, value in section.items():
            yield section.marks[key][0], masked_key(key) == key
            yield from ((mark, key in public) for mark in _marks(value, section.marks[key][1]))


def _marks(value: object, mark: Mark) -> Iterator[Mark]:
    """The positions of a value and of every key and value inside it."""
    yield mark
    if isinstance(value, Map):
        for key, item in value.items():
            yield value.marks[key][0]
            yield from _marks(item, value.marks[key][1])
    elif isinstance(value, List):
        for item, item_mark in zip(value, value.marks, strict=True):
            yield from _marks(item, item_mark)
