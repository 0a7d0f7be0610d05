"""The walk over a template, shared by planning (`DryRun`) and applying (`Convergence`).

It expands each scope when it reaches it, and evaluates each resource once its dependencies are
done. The subclass decides what then happens to the resource, and which scopes are skipped.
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
from stoker.engine.reads import Reads
from stoker.engine.references import AttributeReader, ScopeView, WillChange
from stoker.engine.session import Session
from stoker.engine.tree import END, START, Key, Node, Scope
from stoker.engine.walker import Visit, Walker
from stoker.model.diagnostics import Diagnostic, DiagnosticKind
from stoker.model.errors import TemplateError
from stoker.model.instance import Action, Instance, Status
from stoker.model.resource import StackIdentity
from stoker.model.scope import Group, Member, NestedTemplate, PastMember, ScopeInput, ScopeType
from stoker.model.scrub import mark_echoes
from stoker.model.stack import Source
from stoker.model.values import Properties, Value, is_known, reveal
from stoker.template import Frame, Resolved, open_root
from stoker.template.issues import TemplateIssue

T = TypeVar("T")


class Traversal:
    def __init__(
        self,
        session: Session,
        source: Source,
        name_index: NameIndex,
        earlier: "Traversal | None" = None,
    ) -> None:
        """`earlier` has walked the same source. Its results are used wherever they still hold."""
        self.session = session
        self._overrides = source.overrides
        self._nested_updates = source.nested_updates
        self.names = NameResolver(session, name_index)
        self.graph: Graph[Key] = Graph()
        self.nodes: dict[str, Node] = {}
        self.skipped: dict[str, Instance] = {}
        """By uid, the instances inside the skipped scopes."""
        self.warnings: dict[Diagnostic, None] = {}
        self.walker = Walker(self.graph, self._visit, self.on_waiting)
        identity = root_identity(session.stack)
        self._earlier = earlier.nodes if earlier else {}
        if earlier:
            frame = earlier.root.frame
            frame.settings.context.on_warning = self.warn
        else:
            frame = open_root(source, session.catalogue, identity, self.warn, zones=session.zones)
        self.root: Scope = Scope("", frame, identity)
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

    def on_skipped(self, instances: list[Instance]) -> None: ...

    def includes(self, key: Key) -> bool:
        return True

    def is_up_to_date(self, member: Instance) -> bool:
        return True

    def can_skip(self, scope: Scope, stored: Instance) -> bool:
        """Whether nothing in an existing scope can change."""
        return False

    def will_change(self, reader: Key | None) -> WillChange | None:
        """A test for the attributes that change before this vertex, or the root's outputs, run."""
        return None

    def report(self, problems: list[Diagnostic]) -> None:
        raise TemplateError(problems)

    def warn(self, diagnostic: Diagnostic) -> None:
        self.warnings[diagnostic] = None

    def open(self, scope: Scope, holder: Node | None = None) -> list[Key]:
        """Add a scope's resources to the graph, and return the new or changed vertices."""
        keys = [holder.last] if holder and self.includes(holder.last) else []
        if scope.skipped:
            return keys
        for name, definition in scope.frame.definitions.items():
            path, type = scope.path_of(name), definition.implementation.type
            node = Node(path, type, definition.type, scope=scope, definition=definition)
            scope.nodes[name] = self.nodes[node.path] = node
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
        reader = AttributeReader(self.session, node.path, will_change=self.will_change(node.first))
        resolved = await self.evaluate(reader, node.scope, partial(self._resolved, node))
        if overrides := self._overrides.get(node.path):
            resolved = replace(resolved, properties={**resolved.properties, **overrides})
        node.resolved = resolved
        if node.scope.has_secret_template:
            resolved.properties = self._marked(resolved.properties)
            resolved.metadata = mark_echoes(resolved.metadata, self.session.secrets)
        self.session.note_secrets(resolved.properties, resolved.metadata, resolved.external_id)

    def _resolved(self, node: Node, view: ScopeView) -> Resolved:
        earlier = self._earlier.get(node.path)
        if (
            earlier
            and earlier.definition is node.definition
            and earlier.resolved
            and earlier.reads
            and earlier.reads.still_hold(view)
        ):
            node.reads = earlier.reads
            return earlier.resolved
        node.reads = Reads()
        return node.scope.frame.resolve(node.definition.name, node.reads.recording(view))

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
        if made:
            identity = self.session.identity(node.path)
        else:
            identity = nested_identity(node.scope.identity, node.definition.name)
        expansion = self.expansion(node, made, identity)
        region, deadline = node.scope.region, node.scope.deadline
        if isinstance(expansion, NestedTemplate):
            if not is_known([expansion.file, expansion.text, expansion.region]):
                return None
            region = reveal(expansion.region) or region
            self.session.cloud(region)  # Raises if there is no such region.
            if isinstance(expansion.timeout, int | float) and expansion.timeout > 0:
                own = asyncio.get_running_loop().time() + expansion.timeout
                deadline = min(own, deadline or own)
        frame, expansion = self._frame_for(node, expansion, identity)
        if frame.unknown:
            return None
        self.session.note_secrets(frame.parameters)
        region = None if region == self.session.stack.region else region
        scope = Scope(node.path, frame, identity, region, deadline)
        scope.lineage = f"{node.scope.lineage} {node.definition.type} {frame.bindings.file}"
        scope.hold(expansion, node.properties)
        scope.is_temporary = node.scope.is_temporary or node.is_temporary_member
        if made and not scope.is_temporary and self.can_skip(scope, made):
            self._skip(scope, made)
        else:
            frame.open()
        return scope

    def expansion(
        self, node: Node, past: Instance | None, identity: StackIdentity
    ) -> NestedTemplate | Group:
        assert isinstance(node.type, ScopeType)
        expansion = node.type.expand(self.scope_input(node, past, identity))
        update = self._nested_updates.get(node.path)
        return update.applied_to(expansion) if update else expansion

    def _frame_for(
        self, node: Node, expansion: NestedTemplate | Group, identity: StackIdentity
    ) -> tuple[Frame, NestedTemplate | Group]:
        assert node.resolved
        earlier = self._earlier.get(node.path)
        inner = earlier.inner if earlier and earlier.resolved is node.resolved else None
        if inner and inner.identity == identity:
            if inner.nested == expansion:
                return inner.frame, expansion
            if (
                isinstance(expansion, Group)
                and inner.group
                and inner.group.has_members_of(expansion)
            ):
                return inner.frame, replace(expansion, members=inner.group.members)
        frame = node.scope.frame.enter(node.definition.name, node.resolved, expansion, identity)
        return frame, expansion

    def _skip(self, scope: Scope, stored: Instance) -> None:
        scope.skipped, scope.outputs = stored, stored.outputs or {}
        instances = self.session.inventory.beneath(scope.path)
        self.on_skipped(instances)
        self.skipped |= {instance.uid: instance for instance in instances}
        if stored.digest and stored.digest.inner_size:
            scope.frame.count_inner(stored.digest.inner_size)

    async def read_outputs(self, scope: Scope) -> None:
        """Evaluate a scope's outputs. Errors are stored, so an unused output fails nothing."""
        if scope.skipped:
            return
        will_change = self.will_change((END, scope.path) if scope.path else None)
        reader = AttributeReader(
            self.session, f"{scope.path}/", afresh=scope.has_changes, will_change=will_change
        )

        def outputs(view: ScopeView) -> dict[str, dict[str, Value]]:
            values: dict[str, dict[str, Value]] = {}
            scope.output_reads = Reads()
            siblings = scope.output_reads.recording(view)
            for name, description in scope.frame.outputs.items():
                try:
                    values[name] = {"value": scope.frame.output(name, siblings)}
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
        assert node.resolved and isinstance(node.type, ScopeType)
        inventory = self.session.inventory
        members = {
            instance.name: PastMember(
                _past_reference(instance) if instance.is_scope else inventory.reference(instance),
                instance.status is not Status.FAILED and not instance.tainted,
                instance.created_at,
                instance.definition if self.is_up_to_date(instance) else "",
                instance.was_created,
                instance.tainted and instance.action is Action.CHECK,
            )
            for instance in (inventory.inside(node.path) if past and node.type.is_group else ())
        }
        unset = dict.fromkeys(node.type.schema.properties)
        return ScopeInput(
            node.resolved.properties,
            node.resolved.update_policy or {},
            before={**unset, **past.properties} if past else None,
            data=past.data if past else {},
            members=members,
            stack_id=stack.id,
            definition_of=partial(self._definition_of, node),
            members_holding=partial(self._members_holding, node.path),
        )

    def _members_holding(self, scope: str, id: str) -> set[str]:
        prefix = f"{scope}/"
        return {
            instance.path.removeprefix(prefix).partition("/")[0]
            for instance in self.session.inventory.owners_of(id)
            if instance.path.startswith(prefix) and not instance.external
        }

    def _definition_of(self, asker: Node, reference: Value) -> Member | None:
        asker.scope.frame.used.is_complete = False  # The answer may come from any scope.
        for node in self.nodes.values():
            if node.reference == reference and node.resolved and node.properties is not None:
                return Member(node.type.name, node.properties, node.resolved.metadata or {})
        for stored in self.skipped.values():
            if not stored.is_scope and self.session.inventory.reference(stored) == reference:
                unset = dict.fromkeys(self.session.inventory.type_of(stored).schema.properties)
                return Member(stored.kind, unset | stored.properties, stored.metadata)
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
