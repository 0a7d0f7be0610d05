"""A parsed YAML or JSON file, with the position of every key and value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.values import Value

Mark: TypeAlias = int
"""A line and a column, both from 0, packed into one integer because a large file has millions."""
KeyPath: TypeAlias = Sequence[str | int]

LINE_SHIFT = 32


class Map(dict[str, Value]):
    __slots__ = ("marks",)
    marks: dict[str, tuple[Mark, Mark]]
    """The position of each key and of its value."""


class List(list[Value]):
    __slots__ = ("marks",)
    marks: list[Mark]


def position(file: str, mark: Mark) -> Position:
    line, column = divmod(mark, 1 << LINE_SHIFT)
    return Position(file, line + 1, column + 1)


def plain(value: Value) -> Value:
    """A copy made of ordinary dicts and lists."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


@dataclass(slots=True, eq=False)
class YamlDocument:
    """Do not modify a document: it is cached and shared."""

    file: str
    root: Value
    warnings: list[Diagnostic] = field(default_factory=list)

    def locate(self, path: KeyPath, *, key: bool = False) -> Position:
        """The position of the value at a path, or of its key. A missing path gives the nearest
        parent.
        """
        node, mark = self.root, 0
        for count, step in enumerate(path, 1):
            if isinstance(node, Map) and isinstance(step, str) and step in node:
                on_value = count == len(path) and not key and _is_scalar(node[step])
                node, mark = node[step], node.marks[step][on_value]
            elif isinstance(node, List) and isinstance(step, int) and step < len(node):
                node, mark = node[step], node.marks[step]
            else:
                break
        return position(self.file, mark)


def _is_scalar(value: Value) -> bool:
    return value is not None and not isinstance(value, dict | list)
