"""A stack's mark: a record in the cloud that tells other state databases that the stack is live.

The mark is a hidden Glance image with no data. Nearly every cloud lets a member create one, it
needs no storage, no template can read it, and one listing finds all of a project's marks. Stoker
chooses the ID, and Glance never accepts an ID twice, so a repeated or late request creates no
second mark.
"""

import base64
import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Duplicate, Forbidden, Gone
from stoker.model.stack import Stack

GLANCE = "image"

_IMAGES = Collection(GLANCE, "/images", None, "images")
_IMAGE_NAME = "stoker-stack-mark"
_STACK_ID, _STACK_NAME, _REGION = "stoker_stack_id", "stoker_stack_name", "stoker_region"
_OBJECTS = "stoker_objects"
_PATCH = {"content-type": "application/openstack-images-v2.1-json-patch"}
_DIGEST_LENGTH = 8
_PROPERTY_LENGTH = 64_000
"""Glance stores a property's value in 65,535 bytes."""


@dataclass(frozen=True, slots=True)
class StackMark:
    id: str
    stack_id: str
    stack_name: str
    created_at: str
    digests: frozenset[str] | None
    """Digests of the IDs of the stack's objects. None until a run of the stack has ended."""

    def lists(self, object_id: str) -> bool:
        return _digest(object_id) in (self.digests or ())


def is_mark(image: Json) -> bool:
    return image.get("name") == _IMAGE_NAME and _STACK_ID in image


def object_list(ids: Iterable[str]) -> str:
    """Encode IDs as digests, which are shorter and do not reveal an ID that is a hidden value."""
    return "".join(sorted(set(map(_digest, ids))))


async def find(cloud: Cloud, stack_name: str | None = None) -> list[StackMark]:
    """List the marks in the project and region, optionally only for one stack name."""
    if not cloud.endpoint(GLANCE):
        return []
    wanted = {"name": _IMAGE_NAME, "owner": cloud.project_id, _REGION: cloud.region}
    wanted |= {_STACK_NAME: stack_name} if stack_name else {}
    try:
        images = await cloud.list(_IMAGES, {**wanted, "os_hidden": True, "limit": 1000})
    except Forbidden:
        return []
    return [_read(image) for image in images if is_mark(image) and wanted.items() <= image.items()]


async def create(cloud: Cloud, id: str, stack: Stack) -> None:
    """Does nothing if an image has, or ever had, this ID."""
    image = {"id": id, "name": _IMAGE_NAME, "os_hidden": True, "visibility": "private"}
    image |= {_STACK_ID: stack.id, _STACK_NAME: stack.name, _REGION: stack.region}
    with suppress(Duplicate):
        await cloud.request(GLANCE, "POST", _IMAGES.path, json=image, repeatable=True)


async def write_objects(cloud: Cloud, id: str, objects: str) -> None:
    """Raises `Gone` if the mark has been deleted."""
    chunks = _split(objects, _PROPERTY_LENGTH) or [""]
    values = {f"{_OBJECTS}_{number}": chunk for number, chunk in enumerate(chunks)}
    values[_OBJECTS] = str(len(chunks))
    steps = [{"op": "add", "path": f"/{name}", "value": value} for name, value in values.items()]
    body = json.dumps(steps).encode()
    await cloud.request(GLANCE, "PATCH", f"{_IMAGES.path}/{id}", data=body, headers=_PATCH)


async def delete(cloud: Cloud, id: str) -> None:
    with suppress(Gone):
        await cloud.request(GLANCE, "DELETE", f"{_IMAGES.path}/{id}")


def _read(image: Json) -> StackMark:
    digests = None
    if image.get(_OBJECTS, "").isdecimal():
        chunks = (image.get(f"{_OBJECTS}_{number}") or "" for number in range(int(image[_OBJECTS])))
        digests = frozenset(_split("".join(chunks), _DIGEST_LENGTH))
    name = image.get(_STACK_NAME, "")
    return StackMark(image["id"], image[_STACK_ID], name, image["created_at"], digests)


def _digest(object_id: str) -> str:
    digest = hashlib.sha256(object_id.encode(errors="replace")).digest()
    return base64.urlsafe_b64encode(digest)[:_DIGEST_LENGTH].decode()


def _split(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(0, len(text), length)]
