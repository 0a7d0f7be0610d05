"""Supplies the values of `get_resource` and `get_attr` to template evaluation.

Evaluation is pure, but reading an attribute may need a request. So a missing attribute first
evaluates to Unknown. The missing attributes are then fetched together, and the expression is
evaluated again. Each value is cached on its instance, so an unchanged template gives unchanged
properties. A plan drops the values that the cloud contradicts.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeVar

from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.engine.stored_contents import StoredContents
from stoker.engine.tree import Node, Readable, Scope
from stoker.model.errors import NotFound, StateError, StokerError
from stoker.model.instance import Instance
from stoker.model.masking import marked_id
from stoker.model.scope import ScopeContents, ScopeType
from stoker.model.scrub import echoes, has_secret_key, is_distinctive, is_made_from, secret_texts
from stoker.model.values import Secret, Unknown, Value, has_secret, identical, is_known, select
from stoker.template import Resolved

T = TypeVar("T")

WillChange: TypeAlias = Callable[[Readable, str, str], bool]
"""Given a resource, an attribute and its cache key: whether the plan changes that value."""

ROOT_OUTPUTS = "/"
"""The name under which the root stack's outputs read."""
_SHOW = "show"


class AttributeReader:
    """Reads references and attributes for one resource, or for the outputs of one scope."""

    def __init__(
        self,
        session: Session,
        name: str,
        *,
        afresh: bool = False,
        will_change: WillChange | None = None,
    ) -> None:
        self.errors: dict[tuple[Readable, str], StokerError] = {}
        self.session = session
        self._name = name
        self._afresh = afresh
        self._will_change = will_change
        self._missing: dict[Readable, dict[str, str]] = {}
        self._fetched: set[tuple[Readable, str]] = set()
        self._stored: dict[Instance, Readable] = {}

    async def evaluate(self, scope: Scope, expression: Callable[["ScopeView"], T]) -> T:
        view = ScopeView(self, scope)
        while True:
            result = expression(view)
            if not self._missing:
                return result
            missing, self._missing = self._missing, {}
            if len(missing) == 1:
                await self._fetch(*missing.popitem())
            else:
                await asyncio.gather(*(self._fetch(*item) for item in missing.items()))

    def reference(self, node: Readable) -> Value:
        node.read_by.setdefault("", set()).add(self._name)
        return _marked_reference(node)

    def attribute(self, node: Readable, name: str) -> Value:
        node.read_by.setdefault(name, set()).add(self._name)
        schema = node.type.schema
        if name != _SHOW and name not in schema.attributes and not schema.any_attribute:
            raise NotFound(f"{node.written_type} has no attribute {name!r}")
        unknown = Unknown(f"{node.path}.{name}")
        if node.properties is None:
            return unknown
        if node.instance and node.instance.is_no_op:
            return None
        if node.predicted is None:
            external = node.resolved and node.resolved.external_id is not None
            node.predicted = {} if external else node.type.predict(node.plain_properties)
        if name in node.predicted:
            return self._marked(node, name, node.predicted[name])
        if node.instance is None or (node.is_altered and node.is_altered(name)):
            return unknown
        if error := self.errors.get((node, name)):
            raise error
        # Other resources can change a volatile attribute, so each reader caches its own value.
        volatile = name == _SHOW or (name in schema.attributes and schema.attributes[name].volatile)
        key = f"{name}@{self._name}" if volatile else name
        if self._will_change and self._will_change(node, name, key):
            return unknown
        stale = volatile and self._afresh and (node, name) not in self._fetched
        if key in node.instance.attributes and not stale:
            return node.instance.attributes[key]
        self._missing.setdefault(node, {})[name] = key
        return unknown

    def stored(self, instance: Instance) -> Readable:
        """A resource inside a skipped scope, as a walk would have left it."""
        if instance not in self._stored:
            type = self.session.inventory.type_of(instance)
            properties = dict.fromkeys(type.schema.properties) | instance.properties
            external_id = marked_id(instance) if instance.has_external_id else None
            resolved = Resolved(properties, external_id=external_id)
            self._stored[instance] = Readable(
                instance.path, type, instance.type, resolved, properties, instance,
                type.reference(instance),
            )  # fmt: skip
        return self._stored[instance]

    async def _fetch(self, node: Readable, keys: dict[str, str]) -> None:
        instance, session = node.instance, self.session
        assert instance
        async with session.locks[f"read {instance.uid}"]:
            ctx = InstanceContext(session, instance)
            if any(name != key for name, key in keys.items()):
                ctx.clear_last_read()
            for name, key in keys.items():
                self._fetched.add((node, name))
                if name == key and key in instance.attributes:
                    continue
                try:
                    value = self._marked(node, name, await node.type.attribute(ctx, name))
                except StateError:
                    raise
                except StokerError as error:
                    self.errors[node, name] = error
                    continue
                if key not in instance.attributes or not identical(instance.attributes[key], value):
                    instance.attributes[key] = value
                    session.journal.save(instance)

    def _marked(self, node: Readable, name: str, value: Value) -> Value:
        if value is None or isinstance(value, Unknown):
            return value
        if not isinstance(value, Secret) and self._is_secret(node, name, value):
            value = Secret(value)
        self.session.note_secrets(value)
        return value

    def _is_secret(self, node: Readable, name: str, value: Value) -> bool:
        attribute = node.type.schema.attributes.get(name)
        if attribute and attribute.secret:
            return True
        if node.type.service is None:
            return has_secret(node.properties)
        # An attribute may repeat another object's secret name, such as a server's network.
        given = [node.properties, node.resolved and node.resolved.external_id]
        parameters = filter(is_distinctive, secret_texts([self.session.detail.parameters]))
        secrets = secret_texts(given).union(parameters)
        return echoes(value, secrets) or has_secret_key(value, self.session.secrets)


def _marked_reference(node: Readable) -> Value:
    reference = node.reference
    if not isinstance(reference, str):
        return reference
    secrets = secret_texts([node.properties, node.resolved and node.resolved.external_id])
    return Secret(reference) if is_made_from(reference, secrets) else reference


class ScopeView:
    """A scope's resources as seen by functions in the same template. Implements `Siblings`."""

    def __init__(self, reader: AttributeReader, scope: Scope) -> None:
        self._reader = reader
        self._scope = scope

    def reference(self, name: str) -> Value:
        node = self.node(name)
        if isinstance(node.type, ScopeType) and node.inner:
            return node.type.scope_reference(_contents(self._reader, node.inner))
        return self._reader.reference(node)

    def attribute(
        self, name: str, attribute: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        node = self.node(name)
        if not isinstance(node.type, ScopeType):
            return self._reader.attribute(node, attribute), path
        if node.inner is None or not is_known(list(path)):
            return Unknown(f"{node.path}.{attribute}"), ()
        return node.type.scope_attribute(_contents(self._reader, node.inner), attribute, path)

    def attributes(self, name: str) -> Value:
        node = self.node(name)
        names = list(node.type.schema.attributes)
        if isinstance(node.type, ScopeType):
            if node.inner is None:
                return Unknown(node.path)
            names = list(node.type.scope_attribute_names(_contents(self._reader, node.inner)))
        return {attribute: self.attribute(name, attribute, ())[0] for attribute in names}

    def node(self, name: str) -> Node:
        if name not in self._scope.nodes:
            raise NotFound(f"{self._scope.path or 'the stack'} has no resource {name!r}")
        return self._scope.nodes[name]


def _contents(reader: AttributeReader, scope: Scope) -> ScopeContents:
    return _SkippedContents(reader, scope.skipped) if scope.skipped else _Contents(reader, scope)


class _SkippedContents(StoredContents):
    """Gives the values that `_Contents` would, so it also fetches uncached attributes."""

    def __init__(self, reader: AttributeReader, holder: Instance) -> None:
        super().__init__(reader.session, holder)
        self._reader = reader

    def attribute(self, name: str, attribute: str, path: Sequence[Value] = ()) -> Value:
        member = self._member(name)
        if not member.is_scope:
            return select(self._reader.attribute(self._reader.stored(member), attribute), path)
        if not is_known(list(path)):
            return Unknown(f"{member.path}.{attribute}")
        return super().attribute(name, attribute, path)

    def attributes(self, name: str) -> Value:
        member = self._member(name)
        type = self._session.inventory.type_of(member)
        names: Iterable[str] = type.schema.attributes
        if isinstance(type, ScopeType):
            names = type.scope_attribute_names(self._inside(member))
        return {attribute: self.attribute(name, attribute) for attribute in names}

    def _reference_of(self, member: Instance) -> Value:
        return self._reader.reference(self._reader.stored(member))

    def _inside(self, member: Instance) -> "_SkippedContents":
        return _SkippedContents(self._reader, member)


class _Contents:
    """A scope as seen by the resource that contains it. Implements `ScopeContents`."""

    def __init__(self, reader: AttributeReader, scope: Scope) -> None:
        self._scope = scope
        self._view = ScopeView(reader, scope)
        self.reference = self._view.reference
        self.attributes = self._view.attributes

    @property
    def stack_id(self) -> str:
        return self._scope.identity.id

    @property
    def arn(self) -> str:
        return self._scope.identity.arn

    @property
    def data(self) -> Mapping[str, Value]:
        return self._scope.group.data if self._scope.group else {}

    @property
    def names(self) -> Sequence[str]:
        return list(self._scope.resource_types)

    @property
    def output_names(self) -> Sequence[str]:
        return list(self._scope.frame.outputs)

    def output(self, name: str) -> Value:
        scope = self._scope
        if name not in scope.frame.outputs:
            raise NotFound(f"{scope.path} has no output {name!r}")
        output = scope.outputs.get(name, {"value": Unknown(f"{scope.path}.{name}")})
        if "error" in output:
            raise StokerError(f"the output {name!r} of {scope.path} failed: {output['error']}")
        return output["value"]

    def attribute(self, name: str, attribute: str, path: Sequence[Value] = ()) -> Value:
        return select(*self._view.attribute(name, attribute, path))
