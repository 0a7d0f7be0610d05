"""The files of one Source: found by reference, parsed once, and quoted in diagnostics."""

import contextlib
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import MASK
from stoker.template.document import Document, List, Map, Mark, position
from stoker.template.limits import Limits
from stoker.template.loader import load
from stoker.template.locations import join
from stoker.template.mistakes import Mistake, quote
from stoker.template.parsed import VERSION_KEYS, Template, parse_template

PATH_ADVICE = "a relative path starts from the file that it is written in"

_LINE_END = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_HIDING = re.compile("hidden|NoEcho")
_DEFAULT = re.compile(r"(\b[Dd]efault[\"']?\s*:\s*)\S.*")
_LONGEST_LINE = 400


class Library:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.limits = Limits.current()
        self._texts = dict(source.files)
        self._found: dict[tuple[str, Sequence[str]], str] = {}
        self._templates: dict[str, Template | TemplateError] = {}
        self._lines: dict[str, list[str]] = {}

    def find(self, reference: str, origins: tuple[str, ...]) -> str:
        """The key of a file. `origins` are the referring file and those that led to it."""
        if (reference, origins) in self._found:
            return self._found[reference, origins]
        beside = [join(origin, reference) for origin in origins]
        for key in (*beside[:1], reference, *beside[1:]):
            if key in self.source.unreadable:
                reason = self.source.unreadable[key]
                raise Mistake(
                    f"cannot read {key}: {reason}",
                    None if ";" in reason else PATH_ADVICE,
                    certain=True,
                )
            if key in self._texts:
                self._found[reference, origins] = key
                return key
        raise Mistake(
            f"{quote(reference)} is not among the stack's files",
            "write the name out in full, not through a function, or send it in `files`",
            certain=True,
        )

    def adopt(self, text: str, origin: str) -> str:
        """The key for a template that is given as text: its file's, if `get_file` gave it."""
        keys = [key for key, each in self._texts.items() if each == text]
        if keys:
            # Two files may have the same text, but `get_file` gave this very string.
            return next((key for key in keys if self._texts[key] is text), keys[0])
        key = f"{origin}#{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
        self._texts[key] = text
        return key

    def document(self, key: str) -> Document:
        if key not in self._texts:
            mistake = Mistake(f"{quote(key)} is not among the stack's files", "send it in `files`")
            raise TemplateError([mistake.at(None)])
        return load(key, self._texts[key], self.limits)

    def template(self, key: str) -> Template:
        if key not in self._templates:
            try:
                document = self.document(key)
                document.template = document.template or parse_template(document)
                self._templates[key] = document.template
            except TemplateError as error:
                self._templates[key] = error
        found = self._templates[key]
        if isinstance(found, TemplateError):
            raise TemplateError(found.diagnostics)
        return found

    def all_templates(self) -> Iterator[Template]:
        for key, text in self.source.files.items():
            if any(word in text for word in VERSION_KEYS):
                with contextlib.suppress(TemplateError):
                    yield self.template(key)

    def quoted(self, diagnostic: Diagnostic) -> Diagnostic:
        """With its source line, in which the values of hidden parameters are masked."""
        where = diagnostic.position
        if not where or where.file not in self._texts or diagnostic.source_line not in (None, MASK):
            return diagnostic
        if where.file not in self._lines:
            self._lines[where.file] = self._masked_lines(where.file)
        lines = self._lines[where.file]
        line = lines[where.line - 1] if where.line <= len(lines) else ""
        if diagnostic.source_line == MASK:
            line = line[: min(where.column - 1, line.find(":") + 2)] + MASK
        return replace(diagnostic, source_line=line[:_LONGEST_LINE] or None)

    def _masked_lines(self, file: str) -> list[str]:
        lines = _LINE_END.split(self._texts[file].removeprefix("\ufeff"))
        try:
            starts = list(self._private(file))
        except TemplateError:
            if file in self.source.environments:
                return []
            # Which defaults are hidden cannot be told, so all of them are masked.
            hides = _HIDING.search(self._texts[file])
            return [_DEFAULT.sub(rf"\1{MASK}", line) for line in lines] if hides else lines
        for start in starts:
            if start.line <= len(lines) and len(line := lines[start.line - 1]) >= start.column:
                lines[start.line - 1] = line[: start.column - 1] + MASK
        return lines

    def _private(self, file: str) -> Iterator[Position]:
        """Where each value that may be secret begins, with every value inside it."""
        root = self.document(file).root
        holders: list[tuple[object, str]] = []
        if file not in self.source.environments:
            template = self.template(file)
            word = template.version.dialect
            hidden = [each.name for each in template.parameters.values() if each.hidden]
            holders = [(root[word("parameters")][name], word("default")) for name in hidden]
        elif isinstance(root, Map):
            parameters = [p for each in self.all_templates() for p in each.parameters.values()]
            shown = {p.name for p in parameters} - {p.name for p in parameters if p.hidden}
            for name, section in root.items():
                if isinstance(section, Map) and not name.endswith(("registry", "strategies")):
                    holders += [(section, key) for key in section if key not in shown]
        for holder, key in holders:
            if isinstance(holder, Map) and key in holder:
                for mark in _marks(holder[key], holder.marks[key][1]):
                    yield position(file, mark)


def _marks(value: object, mark: Mark) -> Iterator[Mark]:
    yield mark
    if isinstance(value, Map):
        for key, item in value.items():
            yield from _marks(item, value.marks[key][1])
    elif isinstance(value, List):
        for item, item_mark in zip(value, value.marks, strict=True):
            yield from _marks(item, item_mark)
