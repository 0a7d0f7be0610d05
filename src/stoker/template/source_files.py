"""The files of one Source: finds them by reference, parses them, and quotes them in diagnostics."""

import contextlib
import hashlib
import json
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import TemplateError
from stoker.model.masking import mask_diagnostic
from stoker.model.scrub import is_distinctive, secret_texts
from stoker.model.stack import Source
from stoker.model.values import MASK, Secret, secrets_in
from stoker.template import excerpts
from stoker.template.document import Map, YamlDocument
from stoker.template.file_cache import CachedFile, load_cached
from stoker.template.invisible import with_invisible_named
from stoker.template.issues import TemplateIssue, quote
from stoker.template.limits import Limits
from stoker.template.locations import join
from stoker.template.parameters import Parameter
from stoker.template.parser import VERSION_KEYS, Template

PATH_ADVICE = "a relative path starts from the file that it is written in"

LINE_END = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_HIDDEN_KEYWORD = re.compile("hidden|NoEcho")
_LONGEST_LINE = 400


class SourceFiles:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.limits = Limits.current()
        self._texts = dict(source.files)
        self._resolved_keys: dict[tuple[str, Sequence[str]], str] = {}
        self._templates: dict[str, Template | TemplateError] = {}
        self._lines: dict[str, list[str]] = {}

    def find(self, reference: str, origins: tuple[str, ...]) -> str:
        """Return a file's key. `origins` are the referring file and the files that include it."""
        if (reference, origins) in self._resolved_keys:
            return self._resolved_keys[reference, origins]
        beside = [join(origin, reference) for origin in origins]
        for key in (*beside[:1], reference, *beside[1:]):
            if key in self.source.unreadable:
                reason = self.source.unreadable[key]
                raise TemplateIssue(f"cannot read {key}: {reason}", PATH_ADVICE, certain=True)
            if key in self._texts:
                self._resolved_keys[reference, origins] = key
                return key
        raise TemplateIssue(
            f"{quote(reference)} is not among the stack's files",
            "write the name out in full, not through a function, or send it in `files`",
            certain=True,
        )

    def add_inline(self, text: str, origin: str) -> str:
        """Return a key for a template given as text: the file's key, if the text came from
        `get_file`.
        """
        keys = [key for key, content in self._texts.items() if content == text]
        if keys:
            # Two files may have equal text, but `get_file` returned this exact string object.
            return next((key for key in keys if self._texts[key] is text), keys[0])
        key = f"{origin}#{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
        self._texts[key] = text
        return key

    def text(self, key: str) -> str | None:
        return self._texts.get(key)

    def document(self, key: str) -> YamlDocument:
        return self._load(key).document

    def _load(self, key: str) -> CachedFile:
        if key not in self._texts:
            issue = TemplateIssue(
                f"{quote(key)} is not among the stack's files", "send it in `files`"
            )
            raise TemplateError([issue.at(None)])
        return load_cached(key, self._texts[key], self.limits)

    def template(self, key: str) -> Template:
        if key not in self._templates:
            try:
                self._templates[key] = self._load(key).template
            except TemplateError as error:
                self._templates[key] = error
        template = self._templates[key]
        if isinstance(template, TemplateError):
            raise TemplateError(template.diagnostics)
        return template

    def all_templates(self) -> Iterator[Template]:
        for key, text in self.source.files.items():
            if any(word in text for word in VERSION_KEYS):
                with contextlib.suppress(TemplateError):
                    yield self.template(key)

    def quoted(self, diagnostic: Diagnostic) -> Diagnostic:
        """Add the source line to a diagnostic, and mask the values of hidden parameters."""
        where = diagnostic.position
        if not where or where.file not in self._texts or diagnostic.source_line not in (None, MASK):
            return mask_diagnostic(diagnostic, self._hidden_texts)
        if where.file not in self._lines:
            self._lines[where.file] = self.masked_lines(where.file, self.public_names)
        lines = self._lines[where.file]
        line = lines[where.line - 1] if where.line <= len(lines) else ""
        if diagnostic.source_line == MASK:
            line = line[: min(where.column - 1, line.find(":") + 2)] + MASK
        masked = mask_diagnostic(replace(diagnostic, source_line=line), self._hidden_texts)
        line = (masked.source_line or "")[:_LONGEST_LINE]
        return with_invisible_named(replace(masked, source_line=line or None))

    def line_at(self, position: Position) -> str:
        """The line with hidden values masked, or "" if there is no such line."""
        return self.quoted(Diagnostic("error", "", position)).source_line or ""

    @cached_property
    def hidden_names(self) -> set[str]:
        """The parameters that any template hides, or that are listed in `encrypted_param_names`."""
        lists = (root.get("encrypted_param_names") for root in self._environments())
        encrypted = {str(name) for names in lists if isinstance(names, list) for name in names}
        return {parameter.name for parameter in self._parameters if parameter.hidden} | encrypted

    @cached_property
    def public_names(self) -> set[str]:
        """The parameters known not to be hidden. An undeclared name may be a misspelling."""
        return {parameter.name for parameter in self._parameters} - self.hidden_names

    @cached_property
    def _parameters(self) -> list[Parameter]:
        return [
            parameter
            for template in self.all_templates()
            for parameter in template.parameters.values()
        ]

    @cached_property
    def _hidden_texts(self) -> set[str]:
        """The strings to mask. Ordinary words are left out, or names in messages would be masked
        too.
        """
        sections = [section for root in self._environments() for section in root.values()]
        values = [parameter.default for parameter in self._parameters if parameter.hidden]
        for given in (self.source.parameters, *sections):
            if isinstance(given, Mapping):
                values += [given[name] for name in self.hidden_names & given.keys()]
        values += [secret.value for secret in secrets_in(self.source.parameters)]
        for text in [value for value in values if isinstance(value, str)]:
            with contextlib.suppress(ValueError, RecursionError):
                values.append(json.loads(text))
        return set(filter(is_distinctive, secret_texts(map(Secret, values))))

    def _environments(self) -> Iterator[Map]:
        for file in self.source.environments:
            with contextlib.suppress(TemplateError):
                if isinstance(root := self.document(file).root, Map):
                    yield root

    def masked_lines(self, file: str, public_names: Container[str]) -> list[str]:
        """A template's or an environment's lines, cut where a hidden value begins."""
        text = self._texts[file]
        lines = LINE_END.split(text.removeprefix("\ufeff"))
        if file not in self.source.environments:
            with contextlib.suppress(TemplateError):
                return excerpts.template_lines(lines, self.template(file))
            # With no version, it may be an environment that was given as a template.
            if any(word in text for word in VERSION_KEYS):
                return (
                    excerpts.broken_template_lines(lines) if _HIDDEN_KEYWORD.search(text) else lines
                )
        try:
            return excerpts.environment_lines(lines, self.document(file), public_names)
        except TemplateError:
            return []
