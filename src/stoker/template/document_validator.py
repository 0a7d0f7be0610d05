"""Checks the structure of a template or environment, and collects diagnostics without stopping."""

from collections.abc import Collection, Mapping

from stoker.model.diagnostics import Diagnostic
from stoker.model.values import Value
from stoker.template.document import KeyPath, YamlDocument
from stoker.template.issues import TemplateIssue, kind_of, no_such


class DocumentValidator:
    def __init__(self, document: YamlDocument) -> None:
        self.document = document
        self.diagnostics = list(document.warnings)

    def error(self, path: KeyPath, issue: TemplateIssue, *, key: bool = False) -> None:
        self.diagnostics.append(issue.at(self.document.locate(path, key=key)))

    def warn(self, path: KeyPath, message: str, advice: str | None, *, key: bool = False) -> None:
        where = self.document.locate(path, key=key)
        self.diagnostics.append(Diagnostic("warning", message, where, advice))

    def as_map(self, value: Value, path: KeyPath, subject: str) -> Mapping[str, Value]:
        """An empty value counts as an empty map."""
        if isinstance(value, dict):
            return value
        if value:
            message = f"{subject} must be a map, not {kind_of(value)}"
            self.error(path, TemplateIssue(message, "write it as indented `key: value` lines"))
        return {}

    def only_keys(
        self,
        data: Mapping[str, Value],
        path: KeyPath,
        subject: str,
        allowed: Collection[str],
        *,
        tolerated: bool = False,
    ) -> None:
        for key in data:
            if key not in allowed:
                issue = no_such(subject, key, allowed)
                if tolerated:
                    message = f"{issue.message}, so it is ignored"
                    self.warn([*path, key], message, issue.suggestion, key=True)
                else:
                    self.error([*path, key], issue, key=True)
