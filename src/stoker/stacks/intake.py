"""What `state adopt`, the API's adopt and `import` share: taking an existing object in."""

from stoker.engine.applier import Applier
from stoker.engine.context import InstanceContext
from stoker.engine.guard import Guard
from stoker.engine.inventory import compact
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.errors import NotFound, Refused
from stoker.model.instance import Action, Instance, Status
from stoker.model.resource import Health
from stoker.resources.lookup import owner_of
from stoker.resources.rest import RestType


class Intake:
    """Nothing here writes to the cloud, and nothing is stored until the caller commits."""

    def __init__(self, session: Session, reason: str = "state changed") -> None:
        self._session = session
        self._reason = reason
        self._applier = Applier(session, Guard(session), {})

    def begin(self, node: Node) -> Instance:
        return self._applier.begin(node)

    def record(self, instance: Instance, node: Node, **fields: object) -> None:
        """As if the template had made it, so that the next plan finds nothing to do."""
        assert node.resolved
        group = node.scope.group
        self._applier.refresh(
            instance,
            node,
            properties=compact(node.properties or node.resolved.properties),
            metadata=node.resolved.metadata or {},
            pins=node.pins,
            definition=group.members[node.definition.name].fingerprint if group else "",
            born=True,
            **fields,
        )

    async def confirm(self, instance: Instance) -> None:
        """An ID that a user gave may be wrong, and `down` would delete whatever bears it."""
        ctx, id = InstanceContext(self._session, instance), instance.physical_id
        if not id or await ctx.type.health(ctx) is Health.MISSING:
            raise NotFound(
                f"The cloud has no {instance.type} with the ID {id!r}.",
                hint="Give its ID, not its name.",
            )
        if isinstance(ctx.type, RestType):
            specs = ctx.properties.get("value_specs") or {}
            intended = owner_of(specs) or owner_of(ctx.properties) or ctx.cloud.project_id
            if owner_of(await ctx.type.current(ctx)) not in (None, intended):
                raise Refused(
                    f"{id} belongs to another project.",
                    hint="To use it without owning it, give the resource an external_id.",
                )

    def complete(self, instance: Instance) -> None:
        self._session.transition(instance, Action.ADOPT, Status.COMPLETE, self._reason)
