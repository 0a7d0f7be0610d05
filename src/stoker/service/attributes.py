"""Reads the current attributes of stored resources from the cloud."""

import asyncio
import logging
import posixpath
import traceback
from collections.abc import Mapping, Sequence

from stoker.cloud import Connection
from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.engine.stored_contents import StoredContents
from stoker.engine.tree import Node
from stoker.model.errors import StateError, StokerError
from stoker.model.instance import Status
from stoker.model.scope import ScopeType
from stoker.model.scrub import scrub_value
from stoker.model.values import MASK, Value, display, has_secret, reveal, select
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.resources import ListedResource
from stoker.service.stored_tree import StoredTree, scope_attribute

log = logging.getLogger(__name__)


def read(
    app: ServiceApp, caller: Caller, resources: Sequence[ListedResource], extra: Sequence[str] = ()
) -> list[dict[str, Value]]:
    """The attributes of resources of one root stack. As in Heat, an unreadable one is null."""

    async def read_all(cloud: Connection) -> list[dict[str, Value]]:
        session = app.workspace(cloud).session(resources[0].ref.stack, cloud)
        unfinished = await _unfinished_scopes(session, resources)
        return await asyncio.gather(
            *(_read(session, each, unfinished, extra, caller.is_member) for each in resources)
        )

    return app.with_cloud(caller, read_all) if resources else []


async def _unfinished_scopes(
    session: Session, resources: Sequence[ListedResource]
) -> dict[str, Node]:
    """By path. No run has stored their outputs, so their attributes are evaluated now."""
    holders = (resource.instance for resource in resources if resource.nested)
    paths = [holder.path for holder in holders if holder and holder.status is not Status.COMPLETE]
    if not (paths and session.detail.source):
        return {}
    try:
        scopes = await StoredTree(session).scopes_under(posixpath.commonpath(paths))
    except StateError:
        raise
    except StokerError:
        return {}
    return {path: scopes[path] for path in paths if path in scopes}


async def _read(
    session: Session,
    resource: ListedResource,
    unfinished: Mapping[str, Node],
    extra: Sequence[str],
    in_clear: bool,
) -> dict[str, Value]:
    instance = resource.instance
    if instance is None or not instance.physical_id or not session.catalogue.get(instance.kind):
        return {}
    ctx = InstanceContext(session, instance)
    type, schemas = ctx.type, ctx.type.schema.attributes
    contents, node = StoredContents(session, instance), unfinished.get(instance.path)

    async def read_attribute(name: str) -> Value:
        try:
            if node:
                value = await scope_attribute(session, node, name)
            elif isinstance(type, ScopeType):
                value = select(*type.scope_attribute(contents, name, ()))
            elif name in schemas or name == "show" or type.schema.any_attribute:
                value = await type.attribute(ctx, name)
            else:
                value = None
        except StateError:
            raise
        except Exception:
            # Types expect a complete resource, but this resource may be in any state.
            if log.isEnabledFor(logging.DEBUG):
                cause = session.scrub(traceback.format_exc())
                log.debug("%s of %s cannot be read\n%s", name, instance.path, cause)
            return None
        if in_clear:
            return reveal(value)
        secret = has_secret(instance.properties) or (name in schemas and schemas[name].secret)
        # Stoker's own objects, such as a deployment, store their inputs without secret marks.
        secret |= instance.secret_external_id or (name == "show" and not type.service)
        if secret and value is not None:
            return MASK
        return scrub_value(display(value), session.secrets)

    if type.service and isinstance(shown := await read_attribute("show"), dict):
        return {
            **shown,
            **{name: await read_attribute(name) for name in extra if name not in shown},
        }
    outputs = node.inner.frame.outputs if node and node.inner else contents.output_names
    names = [*schemas, *(outputs if not schemas else ()), *extra]
    return {name: await read_attribute(name) for name in names}
