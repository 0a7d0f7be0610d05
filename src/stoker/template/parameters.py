"""Parses parameter definitions in both dialects, and converts and validates their values."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from stoker.model.diagnostics import DiagnosticKind
from stoker.model.values import (
    Secret,
    Unknown,
    Value,
    first_unknown,
    has_secret,
    is_known,
    reveal,
)
from stoker.template import constraints
from stoker.template.constraints import Constraint
from stoker.template.document import KeyPath, plain
from stoker.template.document_validator import DocumentValidator
from stoker.template.functions.arguments import Undecided, conceal
from stoker.template.issues import TemplateIssue, kind_of, no_such, quote
from stoker.template.limits import Limits
from stoker.template.versions import TemplateVersion

LIST = "comma_delimited_list"
TYPES = ("string", "number", LIST, "json", "boolean")

_TRUE, _FALSE = ("true", "t", "yes", "y", "on", "1"), ("false", "f", "no", "n", "off", "0")
_EMPTY = {"string": "", "number": 0, LIST: "", "json": "{}", "boolean": False}
_HOT_KEYS = ("type", "description", "default", "schema", "constraints", "hidden", "label")
_CFN_KEYS = (
    *("Type", "Description", "Default", "NoEcho", "Label", "ConstraintDescription"),
    *("AllowedValues", "AllowedPattern", "MinLength", "MaxLength", "MinValue", "MaxValue"),
)


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: str
    """The type's name in HOT, whatever the dialect."""
    default: Value = None
    description: str = ""
    label: str = ""
    hidden: bool = False
    immutable: bool = False
    constraints: Sequence[Constraint] = ()
    tags: Sequence[Value] = ()

    def accept(self, given: Value, limits: Limits) -> Value:
        """Convert a value and check its constraints. Secret and Unknown values are preserved."""
        secret = self.hidden or has_secret(given)
        bare = reveal(given) if secret else given
        if isinstance(bare, Unknown):
            return bare
        try:
            value = self._convert(bare)
            if self.type == "json" and isinstance(bare, str):
                _check_depth(value, limits)
            if self.constraints:
                convert = str if self.type == LIST else self._convert
                constraints.enforce(self.constraints, value, convert, limits)
        except Undecided as undecided:
            return undecided.result(self.type, given)
        except TemplateIssue as issue:
            if secret:
                issue.conceal(masks_line=self.hidden)
            raise
        if secret and not self.hidden and self.type == "json" and isinstance(given, dict | list):
            return given
        return conceal(value) if secret else value

    def from_property(self, given: Value) -> Value:
        """Convert a property for a template used as a type: null becomes empty, and lists pass as
        text.
        """
        bare = reveal(given) if self.type != "json" else given
        if bare is None:
            return self._convert(_EMPTY[self.type])
        if self.type == "string" and isinstance(bare, dict | list):
            raise TemplateIssue(f"it must be a string, not {kind_of(bare)}", "declare it as json")
        if self.type != LIST or not isinstance(bare, list):
            return given
        if bare and all(isinstance(item, dict) for item in bare):
            if unknown := first_unknown(bare):
                return Undecided(unknown).result(LIST, given)
            bare = [
                f".member.{index}.{key}={value}"
                for index, item in enumerate(bare)
                for key, value in item.items()
            ]
        parts: list[Value] = []
        for item in bare:
            parts += str("" if item is None else item).split(",") if is_known(item) else [item]
        parts = [] if parts == [""] else parts
        return Secret(parts) if has_secret(given) else parts

    def _convert(self, value: Value) -> Value:
        if self.type == "string":
            return _as_text(value)
        if self.type == "number":
            return constraints.as_number(value)
        if self.type == "boolean":
            word = str(value).strip().lower()
            if word not in _TRUE + _FALSE:
                raise TemplateIssue(
                    "it is not a boolean", "give true or false", detail=quote(value)
                )
            return word in _TRUE
        if self.type == LIST:
            if isinstance(value, list):
                return [item if isinstance(item, Unknown) else _as_text(item) for item in value]
            if isinstance(value, dict):
                raise TemplateIssue(
                    "it must be a list, not a map", "give a list, or text with commas"
                )
            return str(value).split(",") if value != "" else []
        if not value or not isinstance(value, str):
            return value
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            advice = 'give a map or list, or JSON text such as {"key": "value"}'
            raise TemplateIssue("it is not JSON", advice, detail=quote(value)) from None


def _check_depth(value: Value, limits: Limits) -> None:
    level = [value]
    for _ in range(limits.depth + 1):
        inside = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        if not (level := [item for items in inside for item in items]):
            return
    raise limits.exceeded("depth", "lists and maps are nested more than {} deep")


def _as_text(value: Value) -> str:
    if isinstance(value, dict | list) and (unknown := first_unknown(value)):
        raise Undecided(unknown)
    return str(value)


def read_parameter(
    name: str, data: Value, version: TemplateVersion, validator: DocumentValidator
) -> Parameter:
    """An invalid definition still gives a Parameter, so that its uses cause no further errors."""
    dialect = version.dialect
    path = (dialect("parameters"), name)
    fields = validator.as_map(data, path, f"the parameter {quote(name)}")
    hot_keys = (*_HOT_KEYS, "immutable", *["tags"] * version.since("2018-03-02"))
    validator.only_keys(
        fields, path, "parameter setting", hot_keys if dialect.is_hot else _CFN_KEYS
    )
    spellings = {dialect(type_name): type_name for type_name in TYPES}
    written = fields.get(dialect("type"))
    kind = spellings.get(str(written))
    if written is None and isinstance(data, dict | None):
        advice = f"add `{dialect('type')}: {dialect('string')}`"
        validator.error(
            path, TemplateIssue(f"the parameter {quote(name)} has no type", advice), key=True
        )
    elif written is not None and kind is None:
        validator.error((*path, dialect("type")), no_such("parameter type", written, spellings))
    rules = (
        _hot_rules(fields, path, version, validator) if dialect.is_hot else _cfn_rules(fields, path)
    )
    parsed = []
    for where, rule_kind, rule, description in rules if kind else ():
        try:
            if kind not in constraints.APPLIES_TO[rule_kind]:
                raise TemplateIssue(
                    f"{rule_kind} does not apply to a {written} parameter", "remove it"
                )
            described = {"description": description} if description else {}
            parsed.append({rule_kind: constraints.parse(rule_kind, plain(rule)), **described})
        except TemplateIssue as issue:
            validator.error(where, issue)
    tags = fields.get("tags") or []
    if not isinstance(tags, list):
        validator.error((*path, "tags"), TemplateIssue("tags must be a list", "write [TAG, ...]"))
    default = plain(fields.get(dialect("default")))
    return Parameter(
        name,
        kind or "json",
        default if kind else Unknown(name),
        str(fields.get(dialect("description")) or ""),
        str(fields.get(dialect("label")) or name),
        str(fields.get("hidden" if dialect.is_hot else "NoEcho") or False).lower() not in _FALSE,
        bool(fields.get("immutable")),
        parsed,
        plain(tags),
    )


_Rules = Iterator[tuple[KeyPath, str, Value, Value]]


def _hot_rules(
    fields: Mapping[str, Value],
    path: KeyPath,
    version: TemplateVersion,
    validator: DocumentValidator,
) -> _Rules:
    path, listed = (*path, "constraints"), fields.get("constraints") or []
    if not isinstance(listed, list):
        validator.error(
            path, TemplateIssue("constraints must be a list", "begin each one with `- `")
        )
        return
    for index, item in enumerate(listed):
        where = (*path, index)
        data = validator.as_map(item, where, "a constraint")
        validator.only_keys(data, where, "constraint", [*constraints.APPLIES_TO, "description"])
        kinds = [kind for kind in constraints.APPLIES_TO if kind in data]
        if "modulo" in kinds and not version.since("2017-02-24"):
            advice = "set heat_template_version to 2017-02-24 or later"
            validator.error(
                where, TemplateIssue(f"version {version.date} does not have modulo", advice)
            )
        elif kinds:
            yield (*where, kinds[0]), kinds[0], data[kinds[0]], data.get("description")
        elif isinstance(item, dict | None) and set(data) <= {"description"}:
            advice = "put the description in the same item as its constraint"
            validator.error(where, TemplateIssue("this constrains nothing", advice))
        for ignored in kinds[1:]:
            message = f"{ignored} is ignored beside {kinds[0]}"
            validator.warn((*where, ignored), message, "give it an item of its own", key=True)


def _cfn_rules(fields: Mapping[str, Value], path: KeyPath) -> _Rules:
    description = fields.get("ConstraintDescription")
    for kind, noun in (("range", "Value"), ("length", "Length")):
        keys = {end: key for end in ("min", "max") if (key := end.title() + noun) in fields}
        if keys:
            rule = {end: fields[key] for end, key in keys.items()}
            yield (*path, min(keys.values())), kind, rule, description
    for kind, key in (("allowed_values", "AllowedValues"), ("allowed_pattern", "AllowedPattern")):
        if key in fields:
            yield (*path, key), kind, fields[key], description


def check_groups(
    groups: Value, parameters: Mapping[str, Parameter], validator: DocumentValidator
) -> None:
    if not isinstance(groups, list):
        issue = TemplateIssue("parameter_groups must be a list", "begin each group with `- `")
        validator.error(["parameter_groups"], issue)
        return
    grouped: set[str] = set()
    for index, group in enumerate(groups):
        path = ("parameter_groups", index, "parameters")
        names = group.get("parameters") if isinstance(group, dict) else None
        if not isinstance(names, list):
            validator.error(
                path, TemplateIssue("the group lists no parameters", "add `parameters: [...]`")
            )
            continue
        for name_index, name in enumerate(map(str, names)):
            if name in grouped:
                issue = TemplateIssue(f"{quote(name)} is in a group already", "list it only once")
                validator.error((*path, name_index), issue)
            elif name not in parameters and not name.startswith("OS::"):
                unknown = no_such("parameter", name, parameters)
                validator.error(
                    (*path, name_index), unknown.with_code(DiagnosticKind.UNKNOWN_PARAMETER, name)
                )
            grouped.add(name)
