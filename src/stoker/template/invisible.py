"""Names the characters that look like a space or like nothing, and that YAML reads as text."""

import re
import unicodedata
from dataclasses import replace

from stoker.model.diagnostics import Diagnostic

_COMMENT = re.compile(r"(^|[ \t])#.*")


def is_invisible(character: str) -> bool:
    """Whether it is a space other than the ordinary one, or a format character."""
    return character != " " and unicodedata.category(character) in ("Zs", "Cf")


def without_invisible(text: str) -> str:
    return text if text.isascii() else "".join(c for c in text if not is_invisible(c))


def with_invisible_named(diagnostic: Diagnostic) -> Diagnostic:
    """Begin the suggestion with the first such character in the quoted line or the message."""
    line = _COMMENT.sub("", diagnostic.source_line or "")
    suggestion = diagnostic.suggestion or ""
    text = line + diagnostic.message + suggestion
    index = next((n for n, character in enumerate(text) if is_invisible(character)), None)
    if index is None:
        return diagnostic
    character = text[index]
    name = f"U+{ord(character):04X} ({unicodedata.name(character).lower()})"
    if name in suggestion:
        return diagnostic
    where = f"column {index + 1}" if index < len(line) else "the quoted text"
    is_space = unicodedata.category(character) == "Zs"
    remedy = "replace it with an ordinary space" if is_space else "delete it"
    note = f"{where} has the invisible character {name}, which YAML reads as text: {remedy}"
    return replace(diagnostic, suggestion="\n".join(filter(None, [note, suggestion])))
