"""Export and adopt: a stack's resources as the document that Heat's abandon gives."""

from collections import defaultdict
from collections.abc import Mapping

from stoker.engine.decide import Decision, Pressures
from stoker.engine.identity import nested_identity
from stoker.engine.session import Session
from stoker.engine.sketch import Sketch
from stoker.engine.tree import Node, Scope
from stoker.model.errors import NotFound, TemplateError
from stoker.model.instance import Instance, Intent, Standing
from stoker.model.stack import Source
from stoker.model.values import Value, reveal
from stoker.stacks.converging import learn_zones
from stoker.stacks.intake import Intake
from stoker.stacks.service import submissions
from stoker.stacks.service.errors import bad_request
from stoker.stacks.service.places import Place
from stoker.stacks.service.site import Site
from stoker.template import outline

_SHAPE = {"resource_id": str, "resource_data": dict, "resources": dict, "parts": dict}


def export(site: Site, place: Place) -> dict[str, Value]:
    """Everything is in clear, since it is all that the next owner gets."""
    stack, source = place.stack, site.store.detail(place.stack.id).source
    scopes: dict[str, list[Instance]] = defaultdict(list)
    for instance in site.store.instances(stack.id):
        if instance.standing is Standing.CURRENT:
            scopes[instance.scope].append(instance)

    def described(instance: Instance) -> dict[str, Value]:
        parts = {key: [e.id, e.hint, e.natural] for key, e in instance.intents.items() if e.id}
        own = {
            "name": instance.name,
            "resource_id": instance.physical_id,
            "type": instance.type,
            "action": instance.action.value,
            "status": instance.status.value,
            "metadata": reveal(instance.metadata),
            "resource_data": reveal(instance.data),
        }
        if instance.is_scope:
            return {**own, "id": instance.physical_id, "resources": inside(instance.path)}
        return {**own, "parts": reveal(parts)} if parts else own

    def inside(scope: str) -> dict[str, Value]:
        return {each.name: described(each) for each in scopes[scope]}

    whole = outline(source) if source else None
    return {
        "name": stack.name,
        "id": stack.id,
        "action": stack.action.value,
        "status": stack.status.value,
        "environment": whole.environment if whole else {},
        "files": submissions.own_files(source) if source else {},
        "template": whole.template if whole else {},
        "resources": inside(""),
        "project_id": stack.project_id,
        "stack_user_project_id": None,
        "tags": stack.tags,
    }


def check_shape(resources: Value) -> None:
    if not isinstance(resources, dict):
        raise bad_request("Invalid adopt data: its resources must be a map.")
    for name, entry in resources.items():
        if not isinstance(entry, dict) or not all(
            isinstance(entry.get(key), kind | None) for key, kind in _SHAPE.items()
        ):
            raise bad_request(f"Invalid adopt data: the entry for {name} is malformed.")
        for part in (entry.get("parts") or {}).values():
            if not isinstance(part, list) or list(map(type, part)) != [str, dict, bool]:
                raise bad_request(f"Invalid adopt data: the parts of {name} are malformed.")
        check_shape(entry.get("resources") or {})


async def adopt(session: Session, source: Source, resources: Mapping[str, Value]) -> None:
    """Give each resource of the template its existing object. Nothing is written to the cloud."""
    await learn_zones(session, source)
    adoption = _Adoption(session, source, resources)
    await adoption.draw()
    if adoption.errors:
        raise TemplateError(adoption.errors[:1])


class _Adoption(Sketch):
    """Each resource is taken in as the walk reaches it, so that its readers find it there."""

    def __init__(self, session: Session, source: Source, resources: Mapping[str, Value]) -> None:
        super().__init__(session, source, {}, Pressures(blind=True))
        self._resources = resources
        self._intake = Intake(session)

    async def decide(self, node: Node, pressures: Pressures) -> Decision:
        assert node.resolved
        if node.resolved.external_id is None:
            entry = self._entry(node.path)
            if not (id := entry.get("resource_id")) and node.type.service:
                raise NotFound("Resource ID was not provided.")
            self.report(await self.names.resolve(node, {}))
            instance = self._take_in(node, entry)
            instance.physical_id = id or instance.label
            parts = entry.get("parts") or ({"": [id, {}, False]} if node.type.service else {})
            instance.intents = {
                part: Intent(part, instance.mark, hint, natural, part_id)
                for part, (part_id, hint, natural) in parts.items()
            }
            if node.type.service:
                await self._intake.confirm(instance)
            self._intake.complete(instance)
        return await super().decide(node, pressures)

    def expand(self, node: Node) -> Scope | None:
        entry = self._entry(node.path)
        instance = self._take_in(node, entry)
        identity = nested_identity(node.scope.identity, node.definition.name)
        instance.physical_id, instance.label = identity.id, identity.name
        # Heat keeps no such data for a scaling group. The run drops it where it means nothing.
        members = list(entry.get("resources") or ())
        instance.data = {"members": members, "size": len(members), **instance.data}
        self._intake.complete(instance)
        return super().expand(node)

    def _take_in(self, node: Node, entry: Mapping[str, Value]) -> Instance:
        instance = self._intake.begin(node)
        self._intake.record(instance, node, data=dict(entry.get("resource_data") or {}))
        return instance

    def _entry(self, path: str) -> Mapping[str, Value]:
        entry: Mapping[str, Value] = {"resources": self._resources}
        for name in path.split("/"):
            if name not in (entry.get("resources") or ()):
                raise NotFound("Resource ID was not provided.")
            entry = entry["resources"][name]
        return entry
