"""The files of one Source: found by reference, parsed once, and quoted in diagnostics."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.model.masking import mask_diagnostic
from stoker.model.scrub import is_distinctive, secret_texts
from stoker.model.stack import Source
from stoker.model.values import MASK, Secret
from stoker.template import excerpts
from stoker.template.document import Map, YamlDocument
from stoker.template.file_cache import CachedFile, load_cached
from stoker.template.issues import TemplateIssue, quote
from stoker.template.limits import Limits
from stoker.template.locations import join
from stoker.template.parameters import Parameter
from stoker.template.parser import VERSION_KEYS, Template

PATH_ADVICE = "a relative path starts from the file that it is written in"

_LINE_END = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_HIDING = re.compile("hidden|NoEcho")
_LONGEST_LINE = 400


class SourceFiles:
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
                raise TemplateIssue(f"cannot read {key}: {reason}", PATH_ADVICE, certain=True)
            if key in self._texts:
                self._found[reference, origins] = key
                return key
        raise TemplateIssue(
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

    def document(self, key: str) -> YamlDocument:
        return self._load(key).document

    def _load(self, key: str) -> CachedFile:
        if key not in self._texts:
            mistake = TemplateIssue(
                f"{quote(key)} is not among the stack's files", "send it in `files`"
            )
            raise TemplateError([mistake.at(None)])
        return load_cached(key, self._texts[key], self.limits)

    def template(self, key: str) -> Template:
        if key not in self._templates:
            try:
                self._templates[key] = self._load(key).template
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
        """With its source line, and with the values of hidden parameters masked throughout."""
        where = diagnostic.position
        if not where or where.file not in self._texts or diagnostic.source_line not in (None, MASK):
            return mask_diagnostic(diagnostic, self._hidden_texts)
        if where.file not in self._lines:
            self._lines[where.file] = self._masked_lines(where.file)
        lines = self._lines[where.file]
        line = lines[where.line - 1] if where.line <= len(lines) else ""
        if diagnostic.source_line == MASK:
            line = line[: min(where.column - 1, line.find(":") + 2)] + MASK
        masked = mask_diagnostic(replace(diagnostic, source_line=line), self._hidden_texts)
        return replace(masked, source_line=(masked.source_line or "")[:_LONGEST_LINE] or None)

    @cached_property
    def hidden_names(self) -> set[str]:
        """The parameters that any template hides, or that an environment wants encrypted."""
        lists = (root.get("encrypted_param_names") for root in self._environments())
        encrypted = {str(name) for names in lists if isinstance(names, list) for name in names}
        return {each.name for each in self._parameters if each.hidden} | encrypted

    @cached_property
    def public_names(self) -> set[str]:
        """The parameters known not to be hidden. A name that nothing declares may be misspelt."""
        return {each.name for each in self._parameters} - self.hidden_names

    @cached_property
    def _parameters(self) -> list[Parameter]:
        return [each for template in self.all_templates() for each in template.parameters.values()]

    @cached_property
    def _hidden_texts(self) -> set[str]:
        """Without ordinary words, which would be masked in the names that messages quote."""
        sections = [section for root in self._environments() for section in root.values()]
        values = [each.default for each in self._parameters if each.hidden]
        for given in (self.source.parameters, *sections):
            if isinstance(given, Mapping):
                values += [given[name] for name in self.hidden_names & given.keys()]
        for text in [value for value in values if isinstance(value, str)]:
            with contextlib.suppress(ValueError, RecursionError):
                values.append(json.loads(text))
        return set(filter(is_distinctive, secret_texts(map(Secret, values))))

    def _environments(self) -> Iterator[Map]:
        for file in self.source.environments:
            with contextlib.suppress(TemplateError):
                if isinstance(root := self.document(file).root, Map):
                    yield root

    def _masked_lines(self, file: str) -> list[str]:
        text = self._texts[file]
        lines = _LINE_END.split(text.removeprefix("\ufeff"))
        if file not in self.source.environments:
            with contextlib.suppress(TemplateError):
                return excerpts.template_lines(lines, self.template(file))
            # With no version, it may be an environment that was given as a template.
            if any(word in text for word in VERSION_KEYS):
                return excerpts.broken_template_lines(lines) if _HIDING.search(text) else lines
        try:
            return excerpts.environment_lines(lines, self.document(file), self.public_names)
        except TemplateError:
            return []
