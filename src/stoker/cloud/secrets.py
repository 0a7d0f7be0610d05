"""Reads Barbican secrets that belong to no stack, such as a parameter's value."""

from urllib.parse import quote

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Ambiguous, NotFound

BARBICAN = "key-manager"
SECRETS = Collection(BARBICAN, "/secrets", None, "secrets", id_key="secret_ref")
LONGEST_PAGE = 100
STATE_KEY_NAME = "stoker-state-key"


def is_state_key(body: Json) -> bool:
    """Whether an object of any service is the secret that holds the key of some state."""
    return "secret_ref" in body and "secret_type" in body and body.get("name") == STATE_KEY_NAME


def uuid_in(url: str) -> str:
    """Only this part of a secret's URL is used, so the token goes to the catalog's endpoint."""
    return url.rstrip("/").rpartition("/")[2]


def secret_path(url: str) -> str:
    return f"{SECRETS.path}/{quote(uuid_in(url), safe='')}"


async def read_payload(cloud: Cloud, secret: Json) -> bytes | None:
    """None if the secret has no payload."""
    if "content_types" not in secret:
        return None
    path = secret_path(secret["secret_ref"]) + "/payload"
    accept = {"accept": secret["content_types"]["default"]}
    return (await cloud.request(BARBICAN, "GET", path, headers=accept)).body


async def read_named_secret(cloud: Cloud, name: str) -> bytes:
    """The payload of the project's only secret with this name."""
    # Barbican matches the name as a pattern for SQL's LIKE.
    query = {"name": name.replace("\\", "_"), "limit": LONGEST_PAGE}
    found = [secret for secret in await cloud.list(SECRETS, query) if secret.get("name") == name]
    if not found:
        raise NotFound(
            f"The project {cloud.project_name} has no Barbican secret named {name!r}.",
            hint="See `openstack secret list`, or add it with `openstack secret store`.",
        )
    if len(found) > 1:
        ids = ", ".join(sorted(uuid_in(secret["secret_ref"]) for secret in found))
        raise Ambiguous(
            f"Several Barbican secrets are named {name!r}: {ids}.",
            hint="Delete the outdated ones with `openstack secret delete`.",
        )
    if (payload := await read_payload(cloud, found[0])) is None:
        raise NotFound(
            f"The Barbican secret {name!r} has no payload.",
            hint="Give it one with `openstack secret update`.",
        )
    return payload
