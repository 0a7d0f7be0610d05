"""Generates IDs, marks and names, and works with resource paths such as `web/2/port`."""

import base64
import os
import uuid
from fnmatch import fnmatchcase

from stoker.model.resource import StackIdentity
from stoker.model.stack import Stack

MARKED = "9"
LONGEST_NAME = 255
KEPT_START = 2
"""How many of its first characters a name keeps when it is cut."""


def new_id() -> str:
    return os.urandom(16).hex()


def mark_of(id: str) -> str:
    """12 letters and digits, the form of the suffix in Heat's physical names."""
    return base64.b32encode(bytes.fromhex(id.replace("-", ""))[:10]).decode()[:12].lower()


def instance_mark(uid: str, stack: Stack) -> str:
    """The mark ends in 9 if the stack has a mark in the cloud.

    Base32 has no 9, so an object's name shows whether its stack has a mark.
    """
    return mark_of(uid)[:-1] + MARKED if stack.mark_id else mark_of(uid)


def generated_name(stack_name: str, resource: str, mark: str) -> str:
    """`STACK-RESOURCE-MARK`. A long name is cut in the middle, so that the mark is kept."""
    name = f"{stack_name}-{resource}-{mark}"
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[:KEPT_START]}-{name[KEPT_START + 1 - LONGEST_NAME :]}"


def root_identity(stack: Stack) -> StackIdentity:
    return StackIdentity(stack.name, stack.id, stack.name, stack.id, stack.project_id)


def nested_identity(parent: StackIdentity, resource: str) -> StackIdentity:
    """The ID is not random, so that a plan knows `OS::stack_id` before the scope exists."""
    id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{parent.id}/{resource}"))
    name = generated_name(parent.name, resource, mark_of(id))
    return StackIdentity(name, id, parent.root_name, parent.root_id, parent.project_id)


def is_under(path: str, scope: str) -> bool:
    """Whether a path is the scope itself or is inside it. "" is the root stack."""
    return not scope or path == scope or path.startswith(f"{scope}/")


def covers(pattern: str, path: str) -> bool:
    """Whether a path or a pattern, such as `web/*`, names this resource or a scope above it."""
    return any(name == pattern or fnmatchcase(name, pattern) for name in (path, *ancestors(path)))


def ancestors(path: str) -> list[str]:
    """The scopes that contain a path, innermost first, without the root stack."""
    scopes = []
    while path := path.rpartition("/")[0]:
        scopes.append(path)
    return scopes
