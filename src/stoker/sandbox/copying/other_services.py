"""Loads Glance's, Swift's, Designate's and Barbican's objects. No stored data is copied."""

from stoker.sandbox.barbican.secrets import BINARY, stored
from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core import Json, World

_PENDING_IMAGES = ("saving", "uploading", "importing")
_KEPT_HEADERS = (
    *("x-account-meta-", "x-container-meta-", "x-container-read", "x-container-write"),
    *("x-versions-location", "x-history-location"),
)


def load(world: World, copy: CloudCopy) -> None:
    _load_images(world, copy)
    _load_containers(world, copy)
    _load_secrets(world, copy)
    for kind, table in (("zone", "zone"), ("record set", "recordset")):
        for body in copy.of(kind):
            settled = {"status": "ACTIVE", "action": "NONE"} if body["status"] != "ERROR" else {}
            world[table].put({"project_id": copy.project_id} | body | settled)


def _load_images(world: World, copy: CloudCopy) -> None:
    for body in reversed(copy.of("image")):  # Glance lists the newest first.
        status = "active" if body["status"] in _PENDING_IMAGES else body["status"]
        image: Json = {"os_hidden": False, "owner": None} | body | {"status": status}
        members = image.pop("access_list", [])
        world["image"].put(image)
        if image["visibility"] == "shared" and image["owner"] != copy.project_id:
            members = [{"image_id": body["id"], "member_id": copy.project_id, "status": "accepted"}]
        for member in members:
            world["image_member"].put(member | {"id": f"{body['id']}/{member['member_id']}"})


def _load_containers(world: World, copy: CloudCopy) -> None:
    account = f"AUTH_{copy.project_id}"
    for body in copy.of("object store account"):
        world["_account"].put({"id": account, "headers": _kept_headers(body)})
    common = {"project_id": copy.project_id, "made": world.now}
    for body in copy.of("container"):
        id = f"{account}/{body['name']}"
        place = {"id": id, "name": body["name"], "account": account}
        world["container"].put(place | common | {"headers": _kept_headers(body)})
        # One empty object stands for all the objects, which block the container's deletion.
        if body["count"] and "x-container-meta-stoker" not in body.get("headers", ()):
            place = {"id": f"{id}/copied", "name": "copied", "container": id}
            content = {"data": "", "bytes": 0, "hash": "", "content_type": BINARY, "headers": {}}
            world["object"].put(place | common | content)


def _kept_headers(body: Json) -> Json:
    headers = body.get("headers", {})
    return {name: value for name, value in headers.items() if name.startswith(_KEPT_HEADERS)}


def _load_secrets(world: World, copy: CloudCopy) -> None:
    def row(body: Json, noun: str) -> Json:
        own = {"id": _id_in(body[f"{noun}_ref"]), "project_id": copy.project_id}
        return {"creator_id": None} | body | own

    for body in copy.of("secret"):
        content_type = (body.get("content_types") or {}).get("default")
        payload = stored(b"not copied", content_type) if content_type else {}
        world["secret"].put(row(body, "secret") | payload)
    for body in copy.of("secret container"):
        secrets = [
            {"name": secret.get("name"), "id": _id_in(secret["secret_ref"])}
            for secret in body["secret_refs"]
        ]
        world["secret_container"].put(row(body, "container") | {"secrets": secrets})
    for body in copy.of("secret order"):
        results = {
            f"{noun}_id": _id_in(body[f"{noun}_ref"])
            for noun in ("secret", "container")
            if body.get(f"{noun}_ref")
        }
        world["secret_order"].put(row(body, "order") | results)


def _id_in(url: str) -> str:
    return url.rpartition("/")[2]
