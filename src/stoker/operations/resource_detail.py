"""One resource's stored properties, and its attributes as the cloud has them now."""

from contextlib import suppress

from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.engine.stored_contents import StoredContents
from stoker.model.errors import NotFound, StateError, StokerError
from stoker.model.instance import Action, Instance, Phase
from stoker.model.masking import stored_secrets
from stoker.model.scope import ScopeType
from stoker.model.scrub import scrub, scrub_value
from stoker.model.stack import Stack
from stoker.model.values import MASK, Value, display, has_secret, select
from stoker.operations.stack_info import ResourceDetail, ResourceTree
from stoker.operations.workspace import Workspace


async def describe(workspace: Workspace, name: str, path: str) -> ResourceDetail:
    store, stack = workspace.store, workspace.find(name)
    detail, instances = store.detail(stack.id), store.instances(stack.id)
    tree = ResourceTree(instances, deleting=stack.action is Action.DELETE)
    resources = tree.walk("", detail.resource_types, path.count("/"))
    if (info := next((it for it in resources if it.path == path), None)) is None:
        raise NotFound(
            f"Stack {name} has no resource {path!r}.",
            hint=f"`stoker resources {name} --nested` lists them.",
        )
    by_phase = {instance.phase: instance for instance in instances if instance.path == path}
    if (instance := by_phase.get(Phase.CURRENT) or by_phase.get(Phase.RETIRED)) is None:
        return ResourceDetail(info)
    secrets = stored_secrets(detail, instances)
    try:
        attributes, unread = await _current_attributes(workspace, stack, instance), None
    except StateError:
        raise
    except StokerError as error:
        attributes = {key.partition("@")[0]: value for key, value in instance.attributes.items()}
        attributes.pop("show", None)
        unread = scrub(" ".join(filter(None, [error.message, error.hint])), secrets)
    properties = {name: value for name, value in instance.properties.items() if value is not None}
    shown = (
        scrub_value(display(it), secrets) for it in (properties, instance.metadata, attributes)
    )
    properties, metadata, attributes = shown
    return ResourceDetail(info, properties, metadata, attributes, unread)


async def _current_attributes(
    workspace: Workspace, stack: Stack, instance: Instance
) -> dict[str, Value]:
    if not instance.physical_id or instance.is_no_op:
        return {}
    async with workspace.reading(stack) as session:
        type = session.inventory.type_of(instance)
        if isinstance(type, ScopeType):
            return _of_scope(session, instance, type)
        ctx, values = InstanceContext(session, instance), dict[str, Value]()
        # A type with no service computes its attributes from its properties.
        all_secret = not type.service and has_secret(instance.properties)
        for name, attribute in type.schema.attributes.items():
            if all_secret or attribute.secret or has_secret(instance.properties.get(name)):
                # It is not even read, since reading a console's URL opens a console.
                values[name] = MASK
                continue
            try:
                values[name] = await type.attribute(ctx, name)
            except (LookupError, AssertionError):
                values[name] = None  # Types expect a complete resource, and this one may not be.
        return values


def _of_scope(session: Session, instance: Instance, type: ScopeType) -> dict[str, Value]:
    contents, values = StoredContents(session, instance), dict[str, Value]()
    for name in type.scope_attribute_names(contents):
        with suppress(NotFound):
            values[name] = select(*type.scope_attribute(contents, name, ()))
    return values
