"""Reads the settings that project files and test files have in common, and collects errors."""

import os
from collections.abc import Mapping
from dataclasses import replace

from stoker.model.errors import TemplateError
from stoker.model.values import Value
from stoker.project.located_file import LocatedFile
from stoker.template.document import KeyPath
from stoker.template.document_validator import DocumentValidator
from stoker.template.issues import TemplateIssue, kind_of


class FileParser(DocumentValidator):
    def __init__(self, file: LocatedFile) -> None:
        super().__init__(file.document)
        self._file = file

    def raise_errors(self) -> None:
        # The YAML reader only warns of a repeated key. Here that could drop a protection.
        errors = [replace(self._file.quoted(each), severity="error") for each in self.diagnostics]
        if errors:
            errors.sort(key=lambda each: each.position.line if each.position else 0)
            raise TemplateError(errors)

    def _location(self, reference: str) -> str:
        return self._file.resolve(os.path.expanduser(reference))

    def _setting(self, fields: Mapping[str, Value], path: KeyPath, key: str) -> str | None:
        return self._text(fields[key], (*path, key), key) if key in fields else None

    def _text(self, value: Value, path: KeyPath, subject: str) -> str | None:
        if isinstance(value, str) and value.strip():
            return value
        if value is None or isinstance(value, str):
            issue = TemplateIssue(f"{subject} has no value", "give it one, or remove it")
        else:
            advice = "give one name" if isinstance(value, dict | list) else "put it in quotes"
            issue = TemplateIssue(f"{subject} must be a string, not {kind_of(value)}", advice)
        self.error(path, issue)
        return None

    def _texts(self, fields: Mapping[str, Value], path: KeyPath, key: str) -> list[str]:
        items = fields.get(key)
        if isinstance(items, list):
            subject = f"an item of {key}"
            texts = [self._text(item, (*path, key, n), subject) for n, item in enumerate(items)]
            return [text or "" for text in texts]
        if items is not None:
            message = f"{key} must be a list, not {kind_of(items)}"
            self.error((*path, key), TemplateIssue(message, "write [ITEM, ...]"))
        return []
