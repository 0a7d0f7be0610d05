"""Builds a YamlDocument from a parser's events, without recursion and within the limits."""

import json

from stoker.model.diagnostics import Diagnostic
from stoker.model.values import Value
from stoker.template.document import List, Map, Mark, YamlDocument, position
from stoker.template.issues import OverLimit, TemplateIssue, quote
from stoker.template.limits import Limits

MERGE_KEY = object()
"""YAML's unquoted `<<`."""

_DEPENDS_ON = ("depends_on", "DependsOn")


class _OpenNode:
    """A list or map whose end has not been read yet."""

    __slots__ = ("anchor", "key", "key_mark", "mark", "merges", "node")

    def __init__(self, node: Map | List, mark: Mark, anchor: str | None) -> None:
        self.node = node
        self.mark = mark
        self.anchor = anchor
        self.key: Value = None
        self.key_mark: Mark = 0
        self.merges: list[Value] = []


class DocumentBuilder:
    def __init__(self, file: str, limits: Limits) -> None:
        self.document = YamlDocument(file, None)
        self._limits = limits
        self._open: list[_OpenNode] = []
        self._anchors: dict[str, Value] = {}
        self._sizes: dict[int, tuple[Value, int, int, int]] = {}
        self._aliased_values = self._aliased_text = 0

    def start(self, is_map: bool, mark: Mark, anchor: str | None = None) -> None:
        self._check_depth(1)
        node: Map | List
        if is_map:
            node = Map()
            node.marks = {}
        else:
            node = List()
            node.marks = []
        self._open.append(_OpenNode(node, mark, anchor))

    def end(self) -> None:
        done = self._open.pop()
        if done.merges and isinstance(done.node, Map):
            _merge(done.node, done.merges)
        self.add(done.node, done.mark, done.anchor)

    def add(self, value: Value, mark: Mark, anchor: str | None = None) -> None:
        parent = self._open[-1] if self._open else None
        if parent and parent.key is None and isinstance(parent.node, Map):
            parent.key = value if type(value) is str else _as_key(value)
            parent.key_mark = mark
        else:
            if value is MERGE_KEY:
                value = "<<"
            if parent is None:
                self.document.root = value
            elif isinstance(parent.node, Map):
                self._put(parent, parent.node, value, mark)
            else:
                parent.node.append(value)
                parent.node.marks.append(mark)
        if anchor:
            self._anchors[anchor] = value

    def alias(self, anchor: str, mark: Mark) -> None:
        if anchor not in self._anchors:
            raise TemplateIssue(
                # The alias is not shown, because it may be a password that lacks its quotes.
                "this alias has no finished anchor before it",
                "define its &anchor earlier, or quote the text if it is not an alias",
            )
        value = self._anchors[anchor]
        _, values, text, depth = self._size(value)
        self._aliased_values += values
        self._aliased_text += text
        self._check_depth(depth)
        try:
            self._limits.allow(self._aliased_values, self._aliased_text)
        except OverLimit as issue:
            issue.message = f"with its aliases expanded, {issue.message}"
            raise
        self.add(value, mark)

    def too_deep(self) -> OverLimit:
        return self._limits.exceeded("depth", "lists and maps are nested more than {} deep")

    def _put(self, parent: _OpenNode, node: Map, value: Value, mark: Mark) -> None:
        key, parent.key = parent.key, None
        if key is MERGE_KEY:
            parent.merges.extend(reversed(value) if isinstance(value, list) else [value])
            return
        if key in node:
            value = self._handle_duplicate_key(node, key, value, parent.key_mark, mark)
        node[key] = value
        node.marks[key] = (parent.key_mark, mark)

    def _handle_duplicate_key(
        self, node: Map, key: str, value: Value, key_mark: Mark, mark: Mark
    ) -> Value:
        file = self.document.file
        outcome, advice = "the last one wins", "remove one of them"
        if key in _DEPENDS_ON:
            outcome, advice = "they are merged", "write them as one list"
            value = _joined([(node[key], node.marks[key][1]), (value, mark)])
        first = position(file, node.marks[key][0]).line
        message = f"the key {quote(key)} is also on line {first}: {outcome}"
        self.document.warnings.append(
            Diagnostic("warning", message, position(file, key_mark), advice)
        )
        return value

    def _check_depth(self, more: int) -> None:
        if len(self._open) + more > self._limits.depth:
            raise self.too_deep()

    def _size(self, value: Value) -> tuple[Value, int, int, int]:
        """The value, its count of values, its text length and its depth.

        The value is cached too, so that its `id` cannot be reused.
        """
        if not isinstance(value, dict | list):
            return value, 1, len(value) if isinstance(value, str) else 0, 0
        if id(value) not in self._sizes:
            inside = [*value, *value.values()] if isinstance(value, dict) else value
            sizes = [self._size(item) for item in inside]
            self._sizes[id(value)] = (
                value,
                1 + sum(size[1] for size in sizes),
                sum(size[2] for size in sizes),
                1 + max((size[3] for size in sizes), default=0),
            )
        return self._sizes[id(value)]


def _as_key(value: Value) -> Value:
    """Heat receives templates as JSON, where `80:` has become "80" and `yes:` "true"."""
    if isinstance(value, dict | list):
        raise TemplateIssue(
            "a list or map is used as a key", "quote the text if it begins with {{ or a bracket"
        )
    return value if value is MERGE_KEY else json.dumps(value)


def _merge(node: Map, sources: list[Value]) -> None:
    """Later sources override earlier ones, and the map's own keys override them all."""
    own = Map(node)
    own.marks = node.marks
    node.clear()
    node.marks = {}
    for source in [*sources, own]:
        if not isinstance(source, Map):
            raise TemplateIssue("only maps can be merged with <<", "give it an alias of a map")
        node.update(source)
        node.marks.update(source.marks)


def _joined(parts: list[tuple[Value, Mark]]) -> List:
    joined = List()
    joined.marks = []
    for value, mark in parts:
        if isinstance(value, List):
            joined.extend(value)
            joined.marks.extend(value.marks)
        elif value is not None:
            joined.append(value)
            joined.marks.append(mark)
    return joined
