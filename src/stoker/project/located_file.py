"""A parsed project file, which gives an error its line, its column and a quote of the line."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.template.document import KeyPath, YamlDocument
from stoker.template.invisible import with_invisible_named
from stoker.template.issues import TemplateIssue
from stoker.template.limits import Limits
from stoker.template.loader import decode, load
from stoker.template.locations import join, read_location

_FIRST_WORD = re.compile(r"[^:,}\]#=]*:?")
_INLINE_PARAMETERS = re.compile(r"\bparam\w*s[\"']?\s*:\s*\S")


@dataclass(frozen=True, slots=True)
class LocatedFile:
    path: str
    document: YamlDocument = field(repr=False)
    lines: list[str] = field(repr=False)

    @classmethod
    def read(cls, path: str) -> Self:
        try:
            text = decode(read_location(path))
        except OSError as error:
            issue = TemplateIssue(error.strerror or str(error), "check the path")
            raise TemplateError([issue.at(None, f"cannot read {path}")]) from None
        except TemplateIssue as issue:
            raise TemplateError([issue.at(None, f"cannot read {path}")]) from None
        return cls(path, load(path, text, Limits.current()), text.split("\n"))

    def resolve(self, reference: str) -> str:
        """The location of a file that the project file names."""
        return join(self.path, reference)

    def error(self, path: KeyPath, issue: TemplateIssue, *, key: bool = False) -> Diagnostic:
        return self.quoted(issue.at(self.document.locate(path, key=key)))

    def quoted(self, diagnostic: Diagnostic) -> Diagnostic:
        """The quote ends with the word at fault, as the rest may be a hidden parameter's value."""
        where = diagnostic.position
        if where is None or where.line > len(self.lines):
            return diagnostic
        line = self.lines[where.line - 1]
        before = line[: where.column - 1]
        word = _FIRST_WORD.match(line, len(before))
        if word is None or _INLINE_PARAMETERS.search(before):
            return diagnostic
        quote = before + word[0].rstrip()
        return replace(
            with_invisible_named(replace(diagnostic, source_line=line)), source_line=quote
        )
