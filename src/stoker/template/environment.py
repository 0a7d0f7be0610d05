"""Environment files, merged in order into one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from stoker.model.diagnostics import Diagnostic, DiagnosticKind, Position
from stoker.model.errors import TemplateError
from stoker.model.values import Value
from stoker.template.document import plain
from stoker.template.document_validator import DocumentValidator
from stoker.template.excerpts import masked_key
from stoker.template.issues import TemplateIssue, kind_of, no_such, quote
from stoker.template.parameters import LIST, Parameter
from stoker.template.registry import RegistryRules
from stoker.template.source_files import PATH_ADVICE, SourceFiles

_VALUE_SECTIONS = ("parameters", "parameter_defaults")
_LIST_SECTIONS = ("encrypted_param_names", "event_sinks")
_STRATEGY_SECTION = "parameter_merge_strategies"
_SECTIONS = (*_VALUE_SECTIONS, "resource_registry", _STRATEGY_SECTION, *_LIST_SECTIONS)
_STRATEGIES = ("overwrite", "merge", "deep_merge")


@dataclass(frozen=True, slots=True)
class ParameterValue:
    """A value for a parameter, and where it was written."""

    value: Value
    position: Position | None


@dataclass(slots=True)
class Environment:
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    parameter_defaults: dict[str, ParameterValue] = field(default_factory=dict)
    rules: RegistryRules = field(default_factory=RegistryRules)
    lists: dict[str, list[Value]] = field(default_factory=lambda: {s: [] for s in _LIST_SECTIONS})
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def as_data(self) -> dict[str, Value]:
        """With every value in clear."""
        registry = RegistryRules(self.rules.types).as_data()
        registry["resources"] = RegistryRules(inside=self.rules.inside).as_data()
        return {
            "parameters": {name: each.value for name, each in self.parameters.items()},
            "parameter_defaults": {n: each.value for n, each in self.parameter_defaults.items()},
            "resource_registry": registry,
            **self.lists,
        }


def merge_environments(library: SourceFiles, declared: Mapping[str, Parameter]) -> Environment:
    """`declared` are the root template's parameters."""
    merger = _Merger(library, declared)
    environment = merger.environment
    for file in library.source.environments:
        try:
            reader = DocumentValidator(library.document(file))
        except TemplateError as error:
            environment.diagnostics += error.diagnostics
            continue
        merger.add(reader)
        environment.diagnostics += reader.diagnostics
    for target in environment.rules.targets():
        if reason := library.source.unreadable.get(target.name):
            message = f"cannot read {target.name}: {reason}"
            warning = Diagnostic("warning", message, target.position, PATH_ADVICE)
            environment.diagnostics.append(warning)
    for name, value in library.source.parameters.items():
        if name not in declared:
            issue = no_such("parameter", name, declared).with_code(
                DiagnosticKind.UNKNOWN_PARAMETER, name
            )
            environment.diagnostics.append(issue.at(None))
        elif value is not None:
            environment.parameters[name] = ParameterValue(value, None)
    return environment


class _Merger:
    def __init__(self, library: SourceFiles, declared: Mapping[str, Parameter]) -> None:
        self.environment = Environment()
        self._library = library
        self._declared = declared
        self._strategies: dict[str, str] = {}

    def add(self, reader: DocumentValidator) -> None:
        document, environment = reader.document, self.environment
        root = reader.as_map(document.root, (), "an environment")
        reader.only_keys(root, (), "environment section", _SECTIONS)
        strategies = reader.as_map(root.get(_STRATEGY_SECTION), [_STRATEGY_SECTION], "this section")
        for name, strategy in strategies.items():
            if strategy not in _STRATEGIES:
                mistake = no_such("merge strategy", strategy, _STRATEGIES)
                reader.warn([_STRATEGY_SECTION, name], mistake.message, mistake.suggestion)
        strategies = {name: each for name, each in strategies.items() if each in _STRATEGIES}
        for section in _VALUE_SECTIONS:
            self._add_values(
                reader.as_map(root.get(section), [section], section), section, strategies, reader
            )
        path = ["resource_registry"]
        environment.rules.read(root.get(path[0]), path, document.file, reader)
        for section in _LIST_SECTIONS:
            if isinstance(root.get(section), list):
                environment.lists[section] += plain(root[section])
            elif root.get(section):
                reader.error(
                    [section], TemplateIssue(f"{section} must be a list", "write [ITEM, ...]")
                )
        if root.get("event_sinks"):
            reader.warn(["event_sinks"], "no events are sent to these", "use `stoker events`")

    def _add_values(
        self,
        values: Mapping[str, Value],
        section: str,
        strategies: Mapping[str, str],
        reader: DocumentValidator,
    ) -> None:
        merged: dict[str, ParameterValue] = getattr(self.environment, section)
        is_first = not merged
        for name, value in values.items():
            path = (section, name)
            if section == "parameters" and name not in self._declared:
                mistake = no_such(
                    "parameter", masked_key(name), self._declared, "move it to parameter_defaults"
                ).with_code(DiagnosticKind.UNKNOWN_PARAMETER, masked_key(name))
                if is_first:
                    reader.error(path, mistake, key=True)
                else:  # Heat passes over these in all files but the first.
                    reader.warn(path, mistake.message, mistake.suggestion, key=True)
            elif value is not None:
                try:
                    strategy, value = self._strategy(name, strategies), plain(value)
                    if name in merged and strategy != "overwrite":
                        kind = self._type(name)
                        value = _combine(kind, merged[name].value, value, strategy == "deep_merge")
                    merged[name] = ParameterValue(value, reader.document.locate(path))
                except TemplateIssue as mistake:
                    reader.error(path, mistake, key=True)

    def _strategy(self, name: str, strategies: Mapping[str, str]) -> str:
        """The first file that gives a parameter a value decides."""
        chosen = strategies.get(name, strategies.get("default", "overwrite"))
        first = self._strategies.setdefault(name, chosen)
        if name in strategies and chosen != first:
            raise TemplateIssue(
                f"the merge strategy of {quote(name)} is {first} in an earlier file, not {chosen}",
                "name the strategy in the first file that gives it a value",
            )
        return first

    def _type(self, name: str) -> str | None:
        if name in self._declared:
            return self._declared[name].type
        nested = (each.parameters.get(name) for each in self._library.all_templates())
        return next((parameter.type for parameter in nested if parameter), None)


def _combine(kind: str | None, old: Value, new: Value, deep: bool) -> Value:
    if kind is None or old in ("", [], {}):
        return new
    if kind == "json":
        try:
            old, new = (json.loads(v or "{}") if isinstance(v, str) else v for v in (old, new))
        except (ValueError, RecursionError):
            raise TemplateIssue("text that is not JSON cannot be merged", "give a map") from None
        if isinstance(old, dict) and isinstance(new, dict):
            return _merge_maps(old, new, deep)
    if kind == LIST:
        old, new = (v if isinstance(v, list) else str(v).split(",") * (v != "") for v in (old, new))
    if kind != "boolean" and kind_of(old) == kind_of(new) and not isinstance(new, dict | bool):
        return old + new
    raise TemplateIssue(
        f"{kind_of(new)} cannot be merged into {kind_of(old)}", "use overwrite for it"
    )


def _merge_maps(old: dict[str, Value], new: dict[str, Value], deep: bool) -> dict[str, Value]:
    merged = dict(old)
    for key, value in new.items():
        before: Value = old.get(key)
        if deep and isinstance(value, dict) and isinstance(before, dict):
            merged[key] = _merge_maps(before, value, deep)
        elif deep and type(value) in (list, str) and type(before) is type(value):
            merged[key] = before + value
        elif value is not None:
            merged[key] = value
    return merged
