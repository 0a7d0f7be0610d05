"""Containers: named references to secrets."""

from stoker.sandbox.barbican.api import BarbicanCollection, error, service
from stoker.sandbox.barbican.secrets import SECRETS
from stoker.sandbox.core import Json, Request, Row, World

# For each type of container: the required secret names, and the optional ones.
_SHAPES = {
    "rsa": ({"public_key", "private_key"}, {"private_key_passphrase"}),
    "certificate": ({"certificate"}, {"private_key", "private_key_passphrase", "intermediates"}),
}


def _details(world: World, row: Row) -> Json:
    references = [
        {"name": secret["name"], "secret_ref": SECRETS.url(world, secret["id"])}
        for secret in row["secrets"]
        if secret["id"] in world[SECRETS.table]
    ]
    return {"name": row["name"], "type": row["type"], "secret_refs": references, "consumers": []}


CONTAINERS = BarbicanCollection(
    "container", "secret_container", "Secrets container not found.", _details
)
CONTAINERS.serve()


@service.route("POST", "/v1/containers", status=201)
def create_container(request: Request) -> Json:
    given = CONTAINERS.read_body(request)
    kind = given.get("type")
    if kind != "generic" and kind not in _SHAPES:
        raise CONTAINERS.invalid(
            "type", f"{kind!r} is not one of ['generic', 'rsa', 'certificate']"
        )
    secrets = [
        {"name": secret.get("name"), "id": str(secret.get("secret_ref")).rpartition("/")[2]}
        for secret in given.get("secret_refs") or ()
    ]
    names = {secret["name"] for secret in secrets}
    if len(names) < len(secrets) or len({secret["id"] for secret in secrets}) < len(secrets):
        raise CONTAINERS.invalid("secret_refs", "Duplicate references are not allowed")
    needed, optional = _SHAPES.get(kind, (set(), names))
    if secrets and not needed <= names <= needed | optional:
        problem = f"The minimum required reference names are {sorted(needed)} for {kind} type"
        raise CONTAINERS.invalid("secret_refs", problem)
    for secret in secrets:
        if not request.world[SECRETS.table].first(
            id=secret["id"], project_id=request.caller.project_id
        ):
            raise error(404, f"Secret provided for '{secret['name']}' doesn't exist.")
    return CONTAINERS.created(
        request, {"name": given.get("name"), "type": kind, "secrets": secrets}
    )
