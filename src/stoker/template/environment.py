"""Merges environment files, in order, into one environment."""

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
        """The environment as plain data. Hidden values are not masked."""
        registry = RegistryRules(self.rules.types).as_data()
        registry["resources"] = RegistryRules(inside=self.rules.inside).as_data()
        return {
            "parameters": {name: given.value for name, given in self.parameters.items()},
            "parameter_defaults": {n: given.value for n, given in self.parameter_defaults.items()},
            "resource_registry": registry,
            **self.lists,
        }


def merge_environments(source_files: SourceFiles, declared: Mapping[str, Parameter]) -> Environment:
    """`declared` are the root template's parameters."""
    merger = _Merger(source_files, declared)
    environment = merger.environment
    for file in source_files.source.environments:
        try:
            validator = DocumentValidator(source_files.document(file))
        except TemplateError as error:
            environment.diagnostics += error.diagnostics
            continue
        merger.add(validator)
        environment.diagnostics += validator.diagnostics
    for target in environment.rules.targets():
        if reason := source_files.source.unreadable.get(target.name):
            message = f"cannot read {target.name}: {reason}"
            warning = Diagnostic("warning", message, target.position, PATH_ADVICE)
            environment.diagnostics.append(warning)
    for name, value in source_files.source.parameters.items():
        if name not in declared:
            issue = no_such("parameter", name, declared).with_code(
                DiagnosticKind.UNKNOWN_PARAMETER, name
            )
            environment.diagnostics.append(issue.at(None))
        elif value is not None:
            environment.parameters[name] = ParameterValue(value, None)
    return environment


class _Merger:
    def __init__(self, source_files: SourceFiles, declared: Mapping[str, Parameter]) -> None:
        self.environment = Environment()
        self._source_files = source_files
        self._declared = declared
        self._strategies: dict[str, str] = {}

    def add(self, validator: DocumentValidator) -> None:
        document, environment = validator.document, self.environment
        root = validator.as_map(document.root, (), "an environment")
        validator.only_keys(root, (), "environment section", _SECTIONS)
        strategies = validator.as_map(
            root.get(_STRATEGY_SECTION), [_STRATEGY_SECTION], "this section"
        )
        for name, strategy in strategies.items():
            if strategy not in _STRATEGIES:
                issue = no_such("merge strategy", strategy, _STRATEGIES)
                validator.warn([_STRATEGY_SECTION, name], issue.message, issue.suggestion)
        strategies = {
            name: strategy for name, strategy in strategies.items() if strategy in _STRATEGIES
        }
        for section in _VALUE_SECTIONS:
            self._add_values(
                validator.as_map(root.get(section), [section], section),
                section,
                strategies,
                validator,
            )
        path = ["resource_registry"]
        environment.rules.read(root.get(path[0]), path, document.file, validator)
        for section in _LIST_SECTIONS:
            if isinstance(root.get(section), list):
                environment.lists[section] += plain(root[section])
            elif root.get(section):
                validator.error(
                    [section], TemplateIssue(f"{section} must be a list", "write [ITEM, ...]")
                )
        if root.get("event_sinks"):
            validator.warn(["event_sinks"], "no events are sent to these", "use `stoker events`")

    def _add_values(
        self,
        values: Mapping[str, Value],
        section: str,
        strategies: Mapping[str, str],
        validator: DocumentValidator,
    ) -> None:
        merged: dict[str, ParameterValue] = getattr(self.environment, section)
        is_first = not merged
        for name, value in values.items():
            path = (section, name)
            if section == "parameters" and name not in self._declared:
                issue = no_such(
                    "parameter", masked_key(name), self._declared, "move it to parameter_defaults"
                ).with_code(DiagnosticKind.UNKNOWN_PARAMETER, masked_key(name))
                if is_first:
                    validator.error(path, issue, key=True)
                else:  # Heat ignores undeclared parameters in all files but the first.
                    validator.warn(path, issue.message, issue.suggestion, key=True)
            elif value is not None:
                try:
                    strategy, value = self._strategy(name, strategies), plain(value)
                    if name in merged and strategy != "overwrite":
                        kind = self._type(name)
                        value = _combine(kind, merged[name].value, value, strategy == "deep_merge")
                    merged[name] = ParameterValue(value, validator.document.locate(path))
                except TemplateIssue as issue:
                    validator.error(path, issue, key=True)

    def _strategy(self, name: str, strategies: Mapping[str, str]) -> str:
        """The first file that gives the parameter a value decides the merge strategy."""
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
        nested = (template.parameters.get(name) for template in self._source_files.all_templates())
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
