"""Intrinsic functions on lists and maps."""

import itertools
import json
import math
import re
from collections.abc import Hashable, Iterable, Sequence

from stoker.model.values import Unknown, Value, is_known
from stoker.template.functions.arguments import (
    Undecided,
    integer,
    items,
    known,
    mapping,
    measure,
    named,
    positional,
    text,
    wholly_known,
    wrong_kind,
)
from stoker.template.issues import TemplateIssue, quote
from stoker.template.limits import Limits


def _hashable(value: Value) -> Hashable:
    """A hashable key that is equal for equal values, so that membership tests can use a set."""
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else known(value)


def _optional_map(value: Value, subject: str) -> dict[str, Value]:
    return {} if value is None else mapping(value, subject)


def map_merge(arguments: Value, limits: Limits) -> Value:
    merged: dict[str, Value] = {}
    for item in () if arguments == "" else positional(arguments, "[MAP, MAP, ...]", 0, math.inf):
        merged.update(_optional_map(item, "each item"))
    return merged


def map_replace(arguments: Value, limits: Limits) -> Value:
    form = "[MAP, {keys: {OLD: NEW}, values: {OLD: NEW}}]"
    source, changes = (_optional_map(item, "each item") for item in positional(arguments, form, 2))
    named(changes, form, (), ("keys", "values"))
    keys, values = (_optional_map(changes.get(part), part) for part in ("keys", "values"))
    result = {}
    for old, value in source.items():
        new = known(keys.get(old))
        if new is None:
            new = old
        elif isinstance(new, dict | list):
            raise wrong_kind("a new key", "a string", new)
        elif new in result or (new != old and new in source):
            raise TemplateIssue(
                "a new key is in the map already", "choose another", detail=quote(new)
            )
        if isinstance(value, Unknown) and values:
            value = Undecided(value).result("map_replace", [value, values])
        elif not isinstance(value, dict | list):
            value = values.get(value, value)
        result[new] = value
    return result


def list_concat(arguments: Value, limits: Limits) -> list[Value]:
    lists = positional(arguments, "[LIST, LIST, ...]", 0, math.inf)
    return [
        item for sublist in lists if sublist is not None for item in items(sublist, "each item")
    ]


def list_concat_unique(arguments: Value, limits: Limits) -> list[Value]:
    unique: dict[Hashable, Value] = {}
    for item in list_concat(arguments, limits):
        unique.setdefault(_hashable(item), item)
    return list(unique.values())


def filter_list(arguments: Value, limits: Limits) -> Value:
    unwanted, sequence = positional(arguments, "[[UNWANTED, ...], LIST]", 2)
    if not sequence or not items(sequence, "what is filtered") or not unwanted:
        return sequence
    dropped = set(map(_hashable, items(unwanted, "the unwanted values")))
    return [item for item in sequence if _hashable(item) not in dropped]


def contains(arguments: Value, limits: Limits) -> bool:
    value, sequence = positional(arguments, "[VALUE, LIST]", 2)
    if isinstance(sequence, str):
        return text(value, "what is looked for in a string") in sequence
    if value in items(sequence, "the second argument"):
        return True
    if sequence:
        wholly_known(arguments)
    return False


def equals(arguments: Value, limits: Limits) -> bool:
    left, right = positional(arguments, "[VALUE, VALUE]", 2)
    if left == right and is_known(left):
        return True
    for first, second in ((left, right), (right, left)):
        # Templates test whether an ID was passed in. An ID that is not yet known is never empty.
        if isinstance(first, Unknown) and first.is_reference and second in ("", None):
            return False
    wholly_known(arguments)
    return False


def select(arguments: Value, limits: Limits) -> Value:
    index, collection = positional(arguments, "[INDEX, LIST] or [KEY, MAP]", 2)
    if collection and isinstance(collection, str):
        try:
            collection = json.loads(collection)
        except ValueError:
            raise TemplateIssue(
                "the text to select from is not JSON", "give a list or map"
            ) from None
    elif collection == "":
        return ""
    if collection is None:
        return ""
    if isinstance(collection, dict):
        return collection.get(text(index, "the key"), "")
    choices, number = items(collection, "what is selected from"), integer(index, "the index")
    return choices[number] if -len(choices) <= number < len(choices) else ""


def member_list_to_map(arguments: Value, limits: Limits) -> Value:
    form = "[KEY_FIELD, VALUE_FIELD, ['.member.0.KEY_FIELD=key', ...]]"
    key_field, value_field, lines = positional(arguments, form, 3)
    fields = text(key_field, "the key's field"), text(value_field, "the value's field")
    members: dict[int, dict[str, str]] = {}
    for line in items(lines, "the members"):
        name, separator, value = text(line, "each member").partition("=")
        if not separator:
            raise TemplateIssue("a member has no =", f"write {form}")
        if match := re.fullmatch(r"\.member\.([0-9]{1,9})\.(.*)", name):
            members.setdefault(int(match[1]), {})[match[2]] = value
    ordered = (members[index] for index in sorted(members))
    return {m[fields[0]]: m[fields[1]] for m in ordered if all(field in m for field in fields)}


def repeat(
    arguments: Value, limits: Limits, *, over_maps: bool = True, can_pair: bool = True
) -> list[Value]:
    form = "{for_each: {PLACEHOLDER: LIST}, template: VALUE}"
    given = named(arguments, form, ("for_each", "template"))
    permute = known(given.get("permutations", True)) if can_pair else True
    if not isinstance(permute, bool):
        raise wrong_kind("permutations", "true or false", permute)
    loops = mapping(given["for_each"], "for_each")
    if not loops:
        raise TemplateIssue("for_each is empty", f"write {form}")
    for placeholder in loops:
        text(placeholder, "each placeholder")
    lists = [
        list(loop) if isinstance(loop, dict) and over_maps and permute else items(loop, "each loop")
        for loop in loops.values()
        if loop is not None
    ]
    lengths = list(map(len, lists))
    if not permute and len(set(lengths)) > 1:
        raise TemplateIssue("the lists differ in length", "make them equal, or allow permutations")
    if len(lists) < len(loops):
        return []
    count = math.prod(lengths) if permute else lengths[0]
    size = measure(given["template"], limits)
    limits.allow(count * size.values, count * size.text)
    rounds: Iterable[Sequence[Value]] = (
        itertools.product(*lists) if permute else zip(*lists, strict=True)
    )
    filler = _PlaceholderFiller(limits)
    return [filler.fill(given["template"], list(zip(loops, row, strict=True))) for row in rounds]


class _PlaceholderFiller:
    """Replaces the placeholders of `repeat` in order, and limits the amount of text produced."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._growth = 0

    def fill(self, template: Value, pairs: list[tuple[str, Value]]) -> Value:
        if isinstance(template, list):
            return [self.fill(item, pairs) for item in template]
        if isinstance(template, dict):
            return {known(self.fill(k, pairs)): self.fill(v, pairs) for k, v in template.items()}
        try:
            return (
                self._fill_text(template, pairs) if isinstance(template, str) else known(template)
            )
        except Undecided as undecided:
            return undecided.result("repeat", [template, list(map(list, pairs))])

    def _fill_text(self, template: str, pairs: list[tuple[str, Value]]) -> Value:
        for placeholder, value in pairs:
            if isinstance(value, Unknown) and placeholder not in template:
                continue
            if template == placeholder and isinstance(value, Unknown) and value.is_reference:
                return value
            replacement = text(value, "each item of a loop")
            self._growth += template.count(placeholder) * len(replacement)
            self._limits.allow(text=self._growth)
            template = template.replace(placeholder, replacement)
        return template
