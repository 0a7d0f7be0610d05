"""Walks the template as `up` would, but gives each resource Heat's object instead of making one.

Stoker evaluates every property itself, from the values that Heat generated. So the next plan of
the same template finds nothing to change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from stoker.engine.context import InstanceContext
from stoker.engine.inventory import compact
from stoker.engine.session import Session
from stoker.engine.traversal import Traversal
from stoker.engine.tree import Node, Scope
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused
from stoker.model.instance import Action, Instance
from stoker.model.resource import StackIdentity
from stoker.model.scope import PastMember, ScopeInput
from stoker.model.stack import Source
from stoker.model.values import Value, reveal
from stoker.resources import from_heat
from stoker.stacks.converging import learn_zones
from stoker.stacks.from_heat import heat_api
from stoker.stacks.from_heat.heat_api import HeatStack
from stoker.stacks.intake import Intake
from stoker.stacks.running import new_stack
from stoker.stacks.workspace import Workspace
from stoker.template import gather

_REASON = "imported from Heat"


async def import_stack(
    workspace: Workspace,
    name: str,
    template: str | None,
    environments: Sequence[str],
    parameters: Mapping[str, Value],
) -> list[Diagnostic]:
    if environments and not template:
        raise Refused("Environment files can only stand in with the template.", hint="Add -t.")
    own = gather(template, environments) if template else None
    cloud = await workspace.connect()
    with workspace.store.hold(cloud.project_id, cloud.region, name) as ledger:
        if any(not each.deleted_at for each in workspace.bound(cloud, name)):
            raise Refused(
                f"Stoker already has a stack named {name}.",
                hint=f"To import it again, first: stoker state forget {name}",
            )
        listed = await heat_api.find(cloud, name)
        theirs = await HeatStack.open(cloud, name, listed["id"])
        source = await heat_api.source_of(theirs, own, parameters)
        stack = new_stack(cloud, name)
        # Templates pass OS::stack_id to what they make, so it must not change.
        stack.id, stack.tags = theirs.id, list(listed.get("tags") or ())
        stack.cloud, stack.project_name = cloud.name, cloud.project_name
        session = workspace.session(stack, cloud)
        await learn_zones(session, source)
        notes = await _Import(session, source, theirs).run()
        await session.journal.commit_to(ledger)
        return notes


class _Import(Traversal):
    def __init__(self, session: Session, source: Source, theirs: HeatStack) -> None:
        super().__init__(session, source, {})
        self._source = source
        self._stacks = {"": theirs}
        self._intake = Intake(session, _REASON)
        self._notes: list[Diagnostic] = []

    async def run(self) -> list[Diagnostic]:
        session, frame = self.session, self.root.frame
        self._require_agreement(self.root)
        self.open(self.root)
        await session.controls.walk(self.walker)
        for error in self.walker.errors.values():
            raise error
        await self.read_outputs(self.root)
        for instance in session.inventory:
            # A name that one of the stack's own resources bears goes on meaning that resource.
            pins = instance.pins.items()
            instance.pins = {name: id for name, id in pins if not session.inventory.holding(id)}
        stack, detail = session.stack, session.detail
        stack.action, stack.reason, stack.revision = Action.ADOPT, _REASON, 1
        stack.description = frame.description
        detail.source = detail.last_good = self._source
        detail.parameters, detail.defaulted = frame.parameters, sorted(frame.defaulted)
        detail.outputs, detail.holds = self.root.outputs, self.root.holds
        session.journal.save_stack()
        return self._notes

    async def apply(self, node: Node) -> None:
        await self.resolve(node)
        await self._resolve_names(node)
        assert node.resolved and node.properties is not None
        theirs, name = self._stacks[node.scope.path], node.definition.name
        found = from_heat.HeatResource(theirs.resources[name]["physical_resource_id"] or "")
        if from_heat.generates_values(node.type):
            found.attributes = await theirs.attributes(name)
        instance = node.instance = self._intake.begin(node)
        external_id = reveal(node.resolved.external_id)
        self._intake.record(instance, node, external=external_id is not None)
        if instance.external:
            instance.physical_id = external_id
        else:
            ctx = InstanceContext(self.session, instance)
            for message, step in await from_heat.take_over(node.type, ctx, instance, found):
                self._note(node, message, step)
        node.reference = node.type.reference(instance)
        self._intake.complete(instance)

    async def enter(self, node: Node) -> None:
        await self.resolve(node)
        assert node.resolved
        parent, name = self._stacks[node.scope.path], node.definition.name
        if (theirs := await parent.nested(name)) is None:
            raise Refused(
                f"Heat shows no nested stack for {node.path}, as when it is in another region.",
                hint="Such a stack cannot be imported.",
            )
        self._stacks[node.path] = theirs
        instance = node.instance = self._intake.begin(node)
        instance.physical_id, instance.label = theirs.id, theirs.name
        instance.properties = compact(node.resolved.properties)
        oldest_first = sorted(theirs.resources, key=lambda n: theirs.resources[n]["creation_time"])
        is_numbered = "removed_rsrc_list" in node.type.schema.attributes
        attributes = await parent.attributes(name) if is_numbered else {}
        instance.data = from_heat.scope_data(oldest_first, attributes)
        scope = node.inner = self.expand(node)
        assert scope
        self._require_agreement(scope)
        self._intake.record(
            instance, node, data=scope.group.data if scope.group else {}, holds=scope.holds
        )
        self.walker.admit(self.open(scope, node))

    async def leave(self, node: Node) -> None:
        assert node.inner and node.instance
        await self.read_outputs(node.inner)
        node.instance.outputs = node.inner.outputs
        self._intake.complete(node.instance)

    def scope_input(self, node: Node, past: Instance | None, stack: StackIdentity) -> ScopeInput:
        """The members that Heat has count as made and up to date."""
        given = super().scope_input(node, past, stack)
        resources = self._stacks[node.path].resources
        members = {
            name: PastMember(resources[name]["physical_resource_id"], True, age, "")
            for age, name in enumerate(given.data["members"])
        }
        return replace(given, members=members, update_policy={})

    async def _resolve_names(self, node: Node) -> None:
        if problems := await self.names.resolve(node, {}):
            for name, users in self.names.users.items():
                if node.path in users:
                    self.session.lookups.setdefault(name, name[2])
            await self.names.resolve(node, {})
        for problem in problems:
            self._note(node, problem.message, "this matters only when it is made again")

    def _require_agreement(self, scope: Scope) -> None:
        odd = scope.holds.keys() ^ self._stacks[scope.path].resources.keys()
        if odd:
            paths = ", ".join(sorted(map(scope.path_of, odd)))
            raise Refused(
                f"Heat's stack and the template do not have the same resources: {paths}.",
                hint="Give the files and parameters that the stack was last updated with, or none.",
            )

    def _note(self, node: Node, message: str, step: str) -> None:
        message = self.session.scrub(message)
        self._notes.append(Diagnostic("warning", message, None, step, node.path))
