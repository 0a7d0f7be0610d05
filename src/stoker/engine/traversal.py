"""The walk over a template, shared by planning (`DryRun`) and applying (`Convergence`).

It expands each scope when it reaches it, and evaluates each resource once its dependencies are
done. The subclass decides what then happens to the resource.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import TypeVar

from stoker.engine.decide import Decision, DiffOptions, decide
from stoker.engine.graph import Graph
from stoker.engine.identity import nested_identity, root_identity
from stoker.engine.name_lookup import NameIndex, NameResolver
from stoker.engine.references import AttributeReader, ScopeView, WillChange
from stoker.engine.session import Session
from stoker.engine.tree import END, START, Key, Node, Scope
from stoker.engine.walker import Visit, Walker
from stoker.model.diagnostics import Diagnostic, DiagnosticKind
from stoker.model.errors import TemplateError
from stoker.model.instance import Action, Instance, Status
from stoker.model.resource import StackIdentity
from stoker.model.scope import Group, Member, NestedTemplate, PastMember, ScopeInput, ScopeType
from stoker.model.scrub import mark_echoes, secret_texts
from stoker.model.stack import Source
from stoker.model.values import Properties, Value, is_known, reveal
from stoker.template import open_root
from stoker.template.issues import TemplateIssue

T = TypeVar("T")


class Traversal:
    def __init__(self, session: Session, source: Source, name_index: NameIndex) -> None:
        self.session = session
        self._overrides = source.overrides
        self._nested_updates = source.nested_updates
        self.names = NameResolver(session, name_index)
        self.graph: Graph[Key] = Graph()
        self.nodes: dict[str, Node] = {}
        self.warnings: dict[Diagnostic, None] = {}
        self.walker = Walker(self.graph, self._visit, self.on_waiting)
        identity = root_identity(session.stack)
        frame = open_root(source, session.catalogue, identity, self.warn, zones=session.zones)
        self.root = Scope("", frame, identity)
        session.note_secrets(self.root.frame.parameters)

    async def apply(self, node: Node) -> None:
        """Visit a resource that is not a scope."""
        raise NotImplementedError

    async def enter(self, node: Node) -> None:
        """Visit a scope before its resources."""
        raise NotImplementedError

    async def leave(self, node: Node) -> None:
        """Visit a scope after its resources."""
        raise NotImplementedError

    def on_waiting(self, key: Key, needed: Key) -> None: ...

    def includes(self, key: Key) -> bool:
        return True

    def is_up_to_date(self, member: Instance) -> bool:
        return True

    def will_change(self, reader: Key | None) -> WillChange | None:
        """A test for the attributes that change before this vertex, or the root's outputs, run."""
        return None

    def report(self, problems: list[Diagnostic]) -> None:
        raise TemplateError(problems)

    def warn(self, diagnostic: Diagnostic) -> None:
        self.warnings[diagnostic] = None

    def open(self, scope: Scope, holder: Node | None = None) -> list[Key]:
        """Add a scope's resources to the graph, and return the new or changed vertices."""
        for name, definition in scope.frame.definitions.items():
            node = Node(scope.path_of(name), scope, definition, definition.implementation.type)
            scope.nodes[name] = self.nodes[node.path] = node
        keys = [holder.last] if holder and self.includes(holder.last) else []
        for node in scope.nodes.values():
            if not self.includes(node.first):
                continue
            self.graph.add(node.first)
            keys.append(node.first)
            if node.is_scope and self.includes(node.last):
                self.graph.link(node.last, node.first, "")
                keys.append(node.last)
            for name, reason in node.definition.dependencies.items():
                self.graph.link(node.first, scope.nodes[name].last, reason)
            if holder:
                self.graph.link(node.first, holder.first, "")
                if self.includes(holder.last):
                    self.graph.link(holder.last, node.last, "")
        return keys

    async def evaluate(
        self, reader: AttributeReader, scope: Scope, what: Callable[[ScopeView], T]
    ) -> T:
        return await reader.evaluate(scope, what)

    async def resolve(self, node: Node) -> None:
        """Evaluate the functions in the node's definition, and set `node.resolved`."""
        if self.session.forbidden_types:
            _refuse_forbidden_type(node, self.session.forbidden_types)
        resolve = partial(node.scope.frame.resolve, node.definition.name)
        reader = AttributeReader(self.session, node.path, will_change=self.will_change(node.first))
        node.resolved = await self.evaluate(reader, node.scope, resolve)
        if overrides := self._overrides.get(node.path):
            properties = {**node.resolved.properties, **overrides}
            node.resolved = replace(node.resolved, properties=properties)
        resolved = node.resolved
        if node.scope.has_secret_template:
            resolved.properties = self._marked(resolved.properties)
            resolved.metadata = mark_echoes(resolved.metadata, self.session.secrets)
        self.session.note_secrets(resolved.properties, resolved.metadata, resolved.external_id)

    def _marked(self, values: Properties) -> Properties:
        secrets = self.session.secrets
        return {name: mark_echoes(value, secrets) for name, value in values.items()}

    async def decide(self, node: Node, diff_options: DiffOptions) -> Decision:
        past = reversed(self.session.inventory.at(node.path))
        resolved_names = {
            name: id for instance in past for name, id in instance.resolved_names.items()
        }
        problems = await self.names.resolve(node, resolved_names)
        decision = await decide(self.session, node, diff_options)
        if decision.instance is None and resolved_names:
            # A new object resolves its names again, and does not use the stored IDs.
            problems = await self.names.resolve(node, {})
        if problems:
            self.report(problems)
        return decision

    def scope_instance(self, path: str) -> Instance | None:
        return next(
            (instance for instance in self.session.inventory.at(path) if instance.is_scope), None
        )

    def expand(self, node: Node) -> Scope | None:
        """The contents of a nested stack or group, or None if its template is not known yet."""
        assert node.resolved and isinstance(node.type, ScopeType)
        node.properties = node.resolved.properties
        past = self.scope_instance(node.path)
        made = past if past and past.physical_id else None
        identity = nested_identity(node.scope.identity, node.definition.name)
        if made:
            identity = self.session.identity(node.path)
        expansion = node.type.expand(self.scope_input(node, made, identity))
        if update := self._nested_updates.get(node.path):
            expansion = update.applied_to(expansion)
        region, deadline = node.scope.region, node.scope.deadline
        if isinstance(expansion, NestedTemplate):
            if not is_known([expansion.file, expansion.text, expansion.region]):
                return None
            region = reveal(expansion.region) or region
            self.session.cloud(region)  # Raises if there is no such region.
            if isinstance(expansion.timeout, int | float) and expansion.timeout > 0:
                own = asyncio.get_running_loop().time() + expansion.timeout
                deadline = min(own, deadline or own)
        frame = node.scope.frame.enter(node.definition.name, node.resolved, expansion, identity)
        if frame.unknown:
            return None
        self.session.note_secrets(frame.parameters)
        region = None if region == self.session.stack.region else region
        group = expansion if isinstance(expansion, Group) else None
        scope = Scope(node.path, frame, identity, region, deadline, group)
        if isinstance(expansion, NestedTemplate) and expansion.text:
            scope.has_secret_template = expansion.text in secret_texts([node.properties])
        return scope

    async def read_outputs(self, scope: Scope) -> None:
        """Evaluate a scope's outputs. Errors are stored, so an unused output fails nothing."""
        will_change = self.will_change((END, scope.path) if scope.path else None)
        reader = AttributeReader(
            self.session, f"{scope.path}/", afresh=scope.has_changes, will_change=will_change
        )

        def outputs(view: ScopeView) -> dict[str, dict[str, Value]]:
            values: dict[str, dict[str, Value]] = {}
            for name, description in scope.frame.outputs.items():
                try:
                    values[name] = {"value": scope.frame.output(name, view)}
                    if scope.has_secret_template:
                        values[name] = self._marked(values[name])
                except TemplateError as error:
                    values[name] = {"error": self.session.scrub(error.message)}
                values[name]["description"] = description
            return values

        scope.outputs = await self.evaluate(reader, scope, outputs)

    def _visit(self, key: Key) -> Visit:
        kind, path = key
        node = self.nodes.get(path) if kind in (START, END) else None
        if node is None:
            return None
        if node.is_scope:
            return self.enter(node) if kind == START else self.leave(node)
        return self.apply(node) if kind == START else None

    def scope_input(self, node: Node, past: Instance | None, stack: StackIdentity) -> ScopeInput:
        assert node.resolved
        inventory = self.session.inventory
        members = {
            instance.name: PastMember(
                _past_reference(instance)
                if instance.is_scope
                else inventory.peer(instance).reference,
                instance.status is not Status.FAILED and not instance.tainted,
                instance.created_at,
                instance.definition if self.is_up_to_date(instance) else "",
                instance.was_created,
                instance.tainted and instance.action is Action.CHECK,
            )
            for instance in (inventory.inside(node.path) if past else ())
        }
        unset = dict.fromkeys(node.type.schema.properties)
        return ScopeInput(
            node.resolved.properties,
            node.resolved.update_policy or {},
            before={**unset, **past.properties} if past else None,
            data=past.data if past else {},
            members=members,
            stack_id=stack.id,
            definition_of=self._definition_of,
            members_holding=partial(self._members_holding, node.path),
        )

    def _members_holding(self, scope: str, id: str) -> set[str]:
        prefix = f"{scope}/"
        return {
            instance.path.removeprefix(prefix).partition("/")[0]
            for instance in self.session.inventory.owners_of(id)
            if instance.path.startswith(prefix) and not instance.external
        }

    def _definition_of(self, reference: Value) -> Member | None:
        for node in self.nodes.values():
            if node.reference == reference and node.resolved and node.properties is not None:
                return Member(node.type.name, node.properties, node.resolved.metadata or {})
        return None


def _refuse_forbidden_type(node: Node, patterns: Sequence[str]) -> None:
    registered_as = node.definition.implementation.target.entry
    for name in filter(None, (node.definition.type, node.type.name, registered_as)):
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            issue = TemplateIssue(f"your roles may not use {name}", "ask the cloud's operator")
            issue.with_code(DiagnosticKind.FORBIDDEN_TYPE, name)
            raise TemplateError([issue.at(node.definition.position, resource=node.path)])


def _past_reference(scope: Instance) -> Value:
    """A nested stack may set its reference with `OS::stack_id`. Removal policies use that value."""
    return (scope.outputs or {}).get("OS::stack_id", {}).get("value") or scope.physical_id
