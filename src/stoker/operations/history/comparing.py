"""Compares the inputs of two revisions. Real values are compared, and masked ones are shown."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher

from stoker.model.resource import TypeCatalogue
from stoker.model.scrub import scrub_value, secret_texts
from stoker.model.stack import Source
from stoker.model.values import MASK, Value, display, has_secret, reveal, same
from stoker.operations.history.contents import Contents
from stoker.operations.history.info import Difference, FileDiff, ParameterDiff, RevisionDiff
from stoker.operations.history.reading import History, describe
from stoker.template.locations import is_remote, local_path
from stoker.template.masked_files import FileMasker, split_lines

_CONTEXT_LINES = 3
_NO_SOURCE = Source("", {})


def compare(history: History, before: int, after: int, catalogue: TypeCatalogue) -> RevisionDiff:
    first, second = history.find(before), history.find(after)
    # A value that has been hidden since is masked in the earlier revisions too.
    latest = next((it for it in reversed(history.revisions) if it.secrets_digest), second)
    contents = [history.inputs(revision) for revision in (first, second, latest)]
    sources = [_with_json_indented(it.source or _NO_SOURCE) for it in contents]
    known = secret_texts(it.parameters for it in contents).union(*(it.secrets for it in contents))
    masker = FileMasker(sources, known, catalogue)
    old, new = sources[:2]
    settings = [
        {"environments": [_pairing_name(source, it) for it in source.environments], "tags": tags}
        for source, tags in ((old, first.tags), (new, second.tags))
    ]
    return RevisionDiff(
        describe(first),
        describe(second),
        list(_value_diffs(*_parameters(*contents[:2]), masker.hidden_names, masker.secrets)),
        list(_value_diffs(settings[0], settings[1], set(), set())),
        list(_file_diffs(old, new, masker)),
    )


def _parameters(old: Contents, new: Contents) -> tuple[Mapping[str, Value], Mapping[str, Value]]:
    """The resolved values or, if either revision has none, the values that were given."""
    if old.parameters and new.parameters:
        return old.parameters, new.parameters
    before, after = ((contents.source or _NO_SOURCE).parameters for contents in (old, new))
    return before, after


def _value_diffs(
    before: Mapping[str, Value], after: Mapping[str, Value], hidden: set[str], secrets: set[str]
) -> Iterator[ParameterDiff]:
    for name in sorted({*before, *after}):
        values = [before.get(name), after.get(name)]
        if same(reveal(values[0]), reveal(values[1])):
            continue
        is_secret = name in hidden or has_secret(values)
        old, new = (
            MASK if is_secret and value is not None else scrub_value(display(value), secrets)
            for value in values
        )
        yield ParameterDiff(name, _difference(name in before, name in after), old, new)


def _file_diffs(old: Source, new: Source, masker: FileMasker) -> Iterator[FileDiff]:
    old_names, new_names = ({_pairing_name(s, it): it for it in s.files} for s in (old, new))
    for pairing_name in sorted({*old_names, *new_names}):
        before, after = old_names.get(pairing_name), new_names.get(pairing_name)
        texts = [source.files.get(name or "") for source, name in ((old, before), (new, after))]
        if texts[0] == texts[1]:
            continue
        real = [split_lines(text or "") for text in texts]
        shown = [masker.lines(s, name) if name else [] for s, name in ((old, before), (new, after))]
        change = _difference(before is not None, after is not None)
        yield FileDiff(after or before or "", change, list(_hunks(real, shown)))


def _hunks(real: list[list[str]], shown: list[list[str]]) -> Iterator[str]:
    old, new = shown
    for group in SequenceMatcher(None, real[0], real[1]).get_grouped_opcodes(_CONTEXT_LINES):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@"
        for tag, old_from, old_to, new_from, new_to in group:
            if tag == "equal":
                yield from (f" {line}" for line in new[new_from:new_to])
            else:
                yield from (f"-{line}" for line in old[old_from:old_to])
                yield from (f"+{line}" for line in new[new_from:new_to])


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _difference(in_before: bool, in_after: bool) -> Difference:
    return "changed" if in_before and in_after else "added" if in_after else "removed"


def _pairing_name(source: Source, name: str) -> str:
    """The path from the template's folder, which is the same in every checkout.

    The root templates are compared with each other, whatever they are called.
    """
    if name == source.template:
        return ""
    if is_remote(name) or is_remote(source.template):
        return name
    return os.path.relpath(local_path(name), os.path.dirname(local_path(source.template)) or ".")


def _with_json_indented(source: Source) -> Source:
    """Heat's clients send a template as one line of JSON."""
    files = dict(source.files)
    for name, text in files.items():
        if text.startswith("{") and "\n" not in text.rstrip():
            with suppress(ValueError, RecursionError):
                files[name] = json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    return replace(source, files=files)
