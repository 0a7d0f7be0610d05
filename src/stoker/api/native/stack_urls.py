"""Finds the stack that a request names, and builds a stack's URLs."""

from urllib.parse import quote

from stoker.api.http import UserCall
from stoker.model.values import Value
from stoker.service import stack_refs
from stoker.service.errors import missing
from stoker.service.stack_refs import StackRef


def stack_at(call: UserCall, stack_name: str, stack_id: str, *, deleted: bool = False) -> StackRef:
    ref = stack_refs.by_id(call.app, call.caller, stack_id)
    if ref is None or ref.name != stack_name or (ref.stack.deleted_at and not deleted):
        raise missing("Stack", stack_name)
    return ref


def stack_named(call: UserCall, name: str) -> StackRef:
    """By name, ID or ARN."""
    if name.startswith("arn:") and len(parts := name.split("/")) == 3:
        return stack_at(call, parts[1], parts[2], deleted=True)
    return stack_refs.look_up(call.app, call.caller, name)


def url(call: UserCall, stack_name: str, stack_id: str, *subpath: str) -> str:
    """Uses the caller's project, since clients follow only links under their own endpoint."""
    steps = [call.caller.project_id, "stacks", stack_name, stack_id, *subpath]
    return f"{call.request.origin}/v1/" + "/".join(quote(step, safe="") for step in steps)


def link(
    rel: str, call: UserCall, stack_name: str, stack_id: str, *subpath: str
) -> dict[str, Value]:
    return {"href": url(call, stack_name, stack_id, *subpath), "rel": rel}
