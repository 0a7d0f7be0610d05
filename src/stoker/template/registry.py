"""An environment's `resource_registry`: type mappings, hooks and restricted actions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Self

from stoker.model.diagnostics import Position
from stoker.model.stack import GlobalTypes
from stoker.model.values import Value
from stoker.template.document import KeyPath
from stoker.template.document_validator import DocumentValidator
from stoker.template.issues import TemplateIssue, no_such, quote
from stoker.template.locations import TEMPLATE_ENDINGS, is_url, join

HOOKS = tuple(f"{a}-{b}" for a in ("pre", "post") for b in ("create", "update", "delete"))
_FLAGS = {"hooks": HOOKS, "restricted_actions": ("update", "replace")}
_LONGEST_CHAIN = 100


@dataclass(frozen=True, slots=True)
class RegistryTarget:
    """A type's name, or a template's location."""

    name: str
    is_file: bool = False
    entry: str | None = None
    """The name under which the registry lists the template."""
    written: str = ""
    position: Position | None = field(default=None, compare=False)


def _names_file(value: str) -> bool:
    return value.endswith(TEMPLATE_ENDINGS) or is_url(value) or ("/" in value and "::" not in value)


def global_targets(types: GlobalTypes | None) -> dict[str, RegistryTarget]:
    return {
        name: RegistryTarget(target, is_file, name if is_file else None, target)
        for name, target in (types.registry.items() if types else ())
        for is_file in [_names_file(target)]
    }


def _base(rules: Mapping[str, Value], origin: str) -> str:
    url = rules.get("base_url")
    return join(origin, url).rstrip("/") + "/" if isinstance(url, str) else origin


def registry_files(rules: Value, origin: str) -> Iterator[str]:
    if isinstance(rules, dict):
        origin = _base(rules, origin)
        for key, value in rules.items():
            if isinstance(value, str) and key != "base_url" and _names_file(value):
                yield join(origin, value)
            yield from registry_files(value, origin)


@dataclass(slots=True, eq=False)
class RegistryRules:
    """The rules for all resources, or for the resources that one name or pattern matches."""

    types: dict[str, RegistryTarget] = field(default_factory=dict)
    flags: dict[str, frozenset[str]] = field(default_factory=dict)
    inside: dict[str, "RegistryRules"] = field(default_factory=dict)

    def read(self, data: Value, path: KeyPath, origin: str, validator: DocumentValidator) -> None:
        """Merge in the entries of one more file. Null removes an earlier entry."""
        entries = validator.as_map(data, path, str(path[-1]))
        origin, top = _base(entries, origin), len(path) == 1
        for key, value in entries.items():
            where = (*path, key)
            if top and key == "resources":
                for name, rules in validator.as_map(value, where, key).items():
                    self.inside.setdefault(name, RegistryRules()).read(
                        rules, (*where, name), origin, validator
                    )
            elif key in _FLAGS and not top and not isinstance(value, dict):
                words = value if isinstance(value, list) else [value] if value else []
                for index, word in enumerate(words):
                    if word not in _FLAGS[key]:
                        validator.error((*where, index), no_such(key[:-1], word, _FLAGS[key]))
                self.flags[key] = frozenset(map(str, words))
            elif value is None:
                for name in list(self.types):
                    if name == key or (key.endswith("*") and name.startswith(key[:-1])):
                        del self.types[name]
            elif isinstance(value, dict) and not top:
                self.inside.setdefault(key, RegistryRules()).read(value, where, origin, validator)
            elif isinstance(value, dict):
                advice = "rules for one resource go under `resources`"
                validator.warn(where, f"{quote(key)} is mapped to a map, so it is ignored", advice)
            elif not isinstance(value, str):
                advice = "give a type or a template"
                validator.error(
                    where, TemplateIssue(f"{quote(key)} is not mapped to a name", advice)
                )
            elif key != "base_url":
                is_file = _names_file(value)
                name = join(origin, value) if is_file else value
                entry = key if top and is_file else None
                self.types[key] = RegistryTarget(
                    name, is_file, entry, value, validator.document.locate(where)
                )

    def targets(self) -> Iterator[RegistryTarget]:
        yield from self.types.values()
        for rules in self.inside.values():
            yield from rules.targets()

    def as_data(self) -> dict[str, Value]:
        return {
            **{name: target.name for name, target in self.types.items()},
            **{name: sorted(words) for name, words in self.flags.items()},
            **{name: rules.as_data() for name, rules in self.inside.items()},
        }


class ResourceRegistry:
    """The registry rules that apply to one stack."""

    def __init__(
        self,
        types: Mapping[str, RegistryTarget],
        resources: Mapping[str, RegistryRules],
        global_types: Mapping[str, RegistryTarget] = {},
    ) -> None:
        self.types = types
        self.resources = resources
        self._global_types = global_types
        self._layers = [
            (layer, [name for name in layer if name.endswith("*")])
            for layer in (types, global_types)
            if layer
        ]
        self._children: dict[tuple[RegistryTarget | None, tuple[RegistryRules, ...]], Self] = {}

    def resolve(self, name: str, resource: str, is_type: Callable[[str], bool]) -> RegistryTarget:
        """Follow the mappings. If none reaches a type or template, return the last name tried."""
        own = self.resources.get(resource)
        tried: dict[str, RegistryTarget] = {}
        pending = [RegistryTarget(name)]
        dead_end = pending[0]
        while pending and len(tried) < _LONGEST_CHAIN:
            target = pending.pop()
            if target.is_file:
                return target
            if target.name.endswith(TEMPLATE_ENDINGS):
                return RegistryTarget(target.name, is_file=True)
            if target.name in tried:
                if is_type(target.name):
                    return target
                continue
            tried[target.name] = dead_end = target
            # If none of its mappings resolves, the name is tried as a type itself.
            pending += [target, *reversed(list(self._mappings(target.name, own)))]
        return dead_end

    def _mappings(self, name: str, own: RegistryRules | None) -> Iterator[RegistryTarget]:
        """In Heat's order: the resource's own mapping, the stack's, and then the operator's. Within
        each they go alphabetically, wildcard or not.
        """
        if own and name in own.types:
            yield own.types[name]
        for types, wildcards in self._layers:
            keys = [key for key in wildcards if name.startswith(key[:-1])]
            for key in sorted([*keys, name] if name in types else keys):
                target = types[key]
                if key.endswith("*") and target.name.endswith("*"):
                    renamed = target.name[:-1] + name[len(key) - 1 :]
                    yield RegistryTarget(renamed, position=target.position)
                elif target.name != name:
                    yield target

    def _matching(self, resource: str) -> tuple[RegistryRules, ...]:
        exact = self.resources.get(resource)
        patterns = [
            rules
            for pattern, rules in self.resources.items()
            if rules is not exact and fnmatchcase(resource, pattern)
        ]
        return (*patterns, exact) if exact else tuple(patterns)

    def flags(self, resource: str, kind: str) -> frozenset[str]:
        matching = self._matching(resource)
        return frozenset(word for rules in matching for word in rules.flags.get(kind, ()))

    def flags_at(self, path: str, kind: str) -> frozenset[str]:
        """The flags of a resource at any depth, such as `web/2/port`."""
        name, _, rest = path.partition("/")
        if not (rest and self.resources):
            return self.flags(name, kind)
        return self.inside(name, RegistryTarget(name)).flags_at(rest, kind)

    def inside(self, resource: str, target: RegistryTarget) -> Self:
        """The registry of a nested stack. A template that overrides a type sees the original."""
        key = (target if target.entry else None, self._matching(resource) if self.resources else ())
        if target.entry is None and not self.resources:
            return self
        if key not in self._children:
            types, global_types = (
                {name: mapped for name, mapped in layer.items() if mapped != key[0]}
                for layer in (self.types, self._global_types)
            )
            resources = {name: inner for rules in key[1] for name, inner in rules.inside.items()}
            self._children[key] = type(self)(types, resources, global_types)
        return self._children[key]
