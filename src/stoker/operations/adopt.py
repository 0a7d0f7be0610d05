"""The walk that adopts existing objects into a stack, and the checks on those objects.

`state adopt`, the API's adopt and `import` differ only in where the IDs come from. Stoker
evaluates every property itself, so the next plan of the same template finds nothing to change.
Nothing here writes to the cloud, and no instance is stored until the caller commits.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from stoker.engine.apply.applier import Applier
from stoker.engine.conflicts import HandOverRules
from stoker.engine.context import InstanceContext
from stoker.engine.decide import Decision, DiffOptions
from stoker.engine.guard import Guard
from stoker.engine.identity import ancestors
from stoker.engine.inventory import compact
from stoker.engine.name_lookup import NameIndex
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.session import Session
from stoker.engine.tree import Node, Scope
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import NotFound, Refused, StackBusy, TemplateError
from stoker.model.instance import Action, Instance, Intent, Status
from stoker.model.resource import Health, StackIdentity
from stoker.model.scope import PastMember, ScopeInput
from stoker.model.shell import shell_command
from stoker.model.stack import Source, Stack
from stoker.model.values import Value, first_unknown, reveal
from stoker.operations.ownership import ObjectOwner, OwnerIndex
from stoker.resources.link import LinkType
from stoker.resources.lookup import owner_of
from stoker.resources.rest import RestType

if TYPE_CHECKING:
    from stoker.store import Store

_LOCK = "/adoption"
"""This cannot be a stack's name, because it has a slash."""
_LOCK_SECONDS = 120
_USE_WITHOUT_OWNING = "To use it without owning it, give the resource an external_id."


@dataclass(frozen=True, slots=True)
class ExistingObject:
    id: str | None
    data: Mapping[str, Value] = field(default_factory=dict)
    parts: Mapping[str, Value] = field(default_factory=dict)
    """For each part: its ID, its intent's hint, and whether it is found by a natural key."""


@dataclass(frozen=True, slots=True)
class ExistingStack:
    id: str
    name: str
    members: Mapping[str, Value]
    """The ID of each resource, oldest first."""
    data: Mapping[str, Value]


class IdSource:
    """Gives the existing object of each resource. None leaves the resource unchanged."""

    reason = "state changed"
    created_objects = False
    """The source created the objects, so its IDs are right. An object or a name may be gone."""

    async def object_of(self, node: Node) -> ExistingObject | None:
        raise NotImplementedError

    async def stack_of(self, node: Node) -> ExistingStack | None:
        return None

    def check_scope(self, scope: Scope) -> None:
        """Raise `Refused` if the template's resources are not the expected ones."""

    async def fill_in(self, ctx: InstanceContext) -> list[tuple[str, str]]:
        """Add the data that the ID does not give. Returns warnings, each with its next step."""
        return []


@asynccontextmanager
async def adoption_lock(store: "Store", project_id: str, region: str) -> AsyncIterator[None]:
    """Keep this lock until the commit, or two adoptions could both find an object unowned."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + _LOCK_SECONDS
    with ExitStack() as locks:
        while True:
            with suppress(StackBusy):
                locks.enter_context(store.lock(project_id, region, _LOCK))
                break
            if loop.time() > deadline:
                raise Refused(
                    "Another adoption or import is running in this project.",
                    hint="Try again when it has ended.",
                )
            await asyncio.sleep(0.1)
        yield


def refuse_existing(namesakes: Iterable[Stack]) -> None:
    """An import makes a new stack."""
    for stack in namesakes:
        if not stack.deleted_at:
            raise Refused(
                f"Stoker already has a stack named {stack.name}.",
                hint=f"To import it again, first: stoker state forget {stack.name}",
            )


class Adoption(DryRun):
    """A dry run that adopts each resource in turn, so that dependent resources can read it."""

    def __init__(
        self,
        store: "Store",
        session: Session,
        source: Source,
        ids: IdSource,
        bearers: NameIndex | None = None,
    ) -> None:
        super().__init__(session, source, bearers or {}, DiffOptions(skip_cloud_checks=True))
        self.notes: list[Diagnostic] = []
        self._ids = ids
        self._owners = OwnerIndex(store, session)
        self._applier = Applier(session, Guard(session), HandOverRules())
        self._stacks: dict[str, ExistingStack] = {}
        self._refusal: NotFound | Refused | None = None

    async def run(self) -> None:
        self._ids.check_scope(self.root)
        await super().run()
        if self._refusal:
            raise self._refusal
        if self.errors:
            raise TemplateError(list(dict.fromkeys(self.errors)))

    async def save_as_new_stack(self, source: Source) -> None:
        """After `run` has adopted every resource, put the stack itself in the journal."""
        session, root, frame = self.session, self.root, self.root.frame
        await self.read_outputs(root)
        for instance in session.inventory:
            # The name of one of the stack's own resources must keep referring to that resource.
            resolved = instance.resolved_names.items()
            instance.resolved_names = {
                name: id for name, id in resolved if not session.inventory.owners_of(id)
            }
        stack, detail = session.stack, session.detail
        stack.action, stack.reason, stack.revision = Action.ADOPT, self._ids.reason, 1
        stack.description = frame.description
        detail.source = detail.last_good = source
        detail.parameters, detail.defaulted = frame.parameters, sorted(frame.defaulted)
        detail.outputs, detail.resource_types = root.outputs, root.resource_types
        session.journal.save_stack()

    async def decide(self, node: Node, diff_options: DiffOptions) -> Decision:
        try:
            # After an error, values are unknown, and a refusal would only repeat that error.
            if not self.errors:
                await self._adopt(node)
        except (NotFound, Refused) as error:
            self._refusal = self._refusal or error
            raise
        return await super().decide(node, diff_options)

    async def enter(self, node: Node) -> None:
        if not self.errors and (existing := await self._ids.stack_of(node)):
            self._stacks[node.path] = existing
        await super().enter(node)

    def expand(self, node: Node) -> Scope | None:
        if (existing := self._stacks.get(node.path)) is None:
            return super().expand(node)
        instance = self._applier.begin(node)
        instance.physical_id, instance.label = existing.id, existing.name
        self._record(instance, node, data=dict(existing.data))
        if scope := super().expand(node):
            self._ids.check_scope(scope)
            data = scope.group.data if scope.group else {}
            self._record(instance, node, data=data, resource_types=scope.resource_types)
        return scope

    async def leave(self, node: Node) -> None:
        await super().leave(node)
        if node.inner and node.path in self._stacks and (own := self.scope_instance(node.path)):
            own.outputs = node.inner.outputs
            self._complete(own)

    def scope_input(self, node: Node, past: Instance | None, stack: StackIdentity) -> ScopeInput:
        """The members of an adopted stack count as created and up to date."""
        given = super().scope_input(node, past, stack)
        if (existing := self._stacks.get(node.path)) is None:
            return given
        members = {
            name: PastMember(id, True, age, "")
            for age, (name, id) in enumerate(existing.members.items())
        }
        return replace(given, members=members, update_policy={})

    async def _adopt(self, node: Node) -> None:
        if (existing := await self._ids.object_of(node)) is None:
            return
        await self._resolve_names(node)
        if unknown := first_unknown(node.properties):
            raise Refused(
                f"{node.path} depends on {unknown.source}, which does not exist yet.",
                hint="Adopt that first, or make it with `stoker up --only`.",
            )
        for scope in reversed(ancestors(node.path)):
            if self.scope_instance(scope) is None:
                self._applier.begin(self.nodes[scope])
        assert node.resolved
        external_id = reveal(node.resolved.external_id)
        instance = self.session.inventory.current(node.path) or self._applier.begin(node)
        self._record(instance, node, data=dict(existing.data), external=external_id is not None)
        instance.physical_id = external_id or existing.id or instance.label
        if not instance.external:
            await self._claim(InstanceContext(self.session, instance), existing)
        self._complete(instance)

    async def _claim(self, ctx: InstanceContext, existing: ExistingObject) -> None:
        instance = ctx.instance
        instance.intents = {
            part: Intent(part, instance.mark, hint, natural, id)
            for part, (id, hint, natural) in existing.parts.items()
        }
        if ctx.type.service and not self._ids.created_objects:
            await _verify_id(ctx)
            main = instance.intents.setdefault("", Intent("", instance.mark))
            main.id = instance.physical_id
        # Twice, because `fill_in` stores copies under the ID, and can also find more parts.
        self._refuse_if_owned(ctx)
        for message, step in await self._ids.fill_in(ctx):
            self._warn(instance.path, message, step)
        self._refuse_if_owned(ctx)
        if isinstance(ctx.type, RestType) and not instance.external:
            body = await ctx.type.read(ctx)
            if body and (server := self._owners.server_created_with(body)):
                raise self._refusal_for(ctx, body["id"], server, is_part=True)
        self._owners.add(ObjectOwner(self.session.stack, instance))

    def _refuse_if_owned(self, ctx: InstanceContext) -> None:
        if (conflict := self._owners.conflict(ctx.instance)) is None:
            return
        if isinstance(ctx.type, LinkType) and ctx.type.tolerates_existing:
            ctx.data["borrowed"] = True
            return
        id, owner = conflict
        is_part = any(intent.part and intent.id == id for intent in owner.instance.intents.values())
        raise self._refusal_for(ctx, id, owner, is_part=is_part)

    def _refusal_for(
        self, ctx: InstanceContext, id: str, owner: ObjectOwner, *, is_part: bool
    ) -> Refused:
        stack, other = owner.stack, owner.instance
        if stack.project_id != self.session.stack.project_id:
            message = f"{ctx.path}: {id} already belongs to a stack of another project."
            return Refused(self.session.scrub(message), hint=_USE_WITHOUT_OWNING)
        where = f"{'part of ' if is_part else ''}{other.path} of the stack {stack.name}"
        return Refused(
            self.session.scrub(f"{ctx.path}: {id} is already {where}."),
            hint="Let it go there first: "
            + shell_command("stoker state forget", stack.name, other.path),
        )

    async def _resolve_names(self, node: Node) -> None:
        problems = await self.names.resolve(node, {})
        if problems and not self._ids.created_objects:
            raise TemplateError(problems)
        for problem in problems:
            self._warn(node.path, problem.message, "this matters only when it is made again")
        if problems:
            for name, users in self.names.users.items():
                if node.path in users:
                    self.session.lookups.setdefault(name, name[2])
            await self.names.resolve(node, {})

    def _record(self, instance: Instance, node: Node, **fields: object) -> None:
        """Record the instance as if the template had created it, so the next plan is empty."""
        assert node.resolved
        group = node.scope.group
        self._applier.refresh(
            instance,
            node,
            properties=compact(node.properties or node.resolved.properties),
            metadata=node.resolved.metadata or {},
            resolved_names=node.resolved_names,
            definition=group.members[node.definition.name].fingerprint if group else "",
            was_created=True,
            **fields,
        )

    def _complete(self, instance: Instance) -> None:
        self.session.transition(instance, Action.ADOPT, Status.COMPLETE, self._ids.reason)

    def _warn(self, path: str, message: str, step: str) -> None:
        self.notes.append(Diagnostic("warning", self.session.scrub(message), None, step, path))


async def _verify_id(ctx: InstanceContext) -> None:
    """Check an ID that a user gave. If it is wrong, `down` would delete the wrong object.

    The instance gets the cloud's own spelling of the ID.
    """
    instance, type, id = ctx.instance, ctx.type, ctx.physical_id
    if await type.health(ctx) is Health.MISSING:
        raise NotFound(
            f"{ctx.path}: the cloud has no {instance.type} with the ID {id!r}.",
            hint="Give its ID, not its name.",
        )
    if isinstance(type, LinkType):
        # A link is found by the objects that it joins, so any ID would pass the test above.
        instance.physical_id = await type.locate(ctx, type.key(ctx))
    elif isinstance(type, RestType):
        body, specs = await type.current(ctx), ctx.properties.get("value_specs") or {}
        intended = owner_of(specs) or owner_of(ctx.properties) or ctx.cloud.project_id
        if owner_of(body) not in (None, intended):
            raise Refused(f"{ctx.path}: {id} belongs to another project.", hint=_USE_WITHOUT_OWNING)
        if type.object_id(ctx) == id:
            instance.physical_id = str(body.get(type.collection.id_key) or id)
