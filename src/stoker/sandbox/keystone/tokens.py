"""Issued tokens: their identity, their validity, the token document and the catalog."""

from stoker.sandbox.core import Identity, Json, Refusal, Row, World, stable_id
from stoker.sandbox.keystone.api import TIME, error, service
from stoker.sandbox.registry import CATALOG

# A token stops working when any of these objects is deleted or disabled.
_DEPENDS_ON = ("user", "project", "domain", "trust", "application_credential")


def unauthorized(world: World) -> Refusal:
    refusal = error(401, "The request you have made requires authentication.")
    refusal.reply.headers["www-authenticate"] = f'Keystone uri="{world.url("identity")}/v3"'
    return refusal


def issue(world: World, claims: Json, expires: float) -> Row:
    token = {"id": f"gAAAAA{world.new_hex()}", "issued": world.now, "expires": expires, **claims}
    world.at(expires, expire_token, id=token["id"])
    return world["_token"].put(token)


@service.transition
def expire_token(world: World, id: str) -> None:
    world["_token"].delete(id)


def find(world: World, id: object) -> Row | None:
    token = world["_token"].get(id)
    if token is None:
        return None
    for kind in _DEPENDS_ON:
        if dependency_id := token.get(f"{kind}_id"):
            dependency = world[kind].get(dependency_id)
            if dependency is None or not dependency.get("enabled", True):
                return None
    return token


def identify(world: World, id: str | None) -> Identity | None:
    token = find(world, id)
    if token is None:
        return None
    roles = frozenset(role["name"] for role in token["roles"])
    return Identity(token["user_id"], token.get("project_id", ""), roles, token["id"])


def document(world: World, token: Row, *, with_catalog: bool) -> Json:
    body = {
        "methods": token["methods"],
        "user": _named(world, "user", token["user_id"]) | {"password_expires_at": None},
        "audit_ids": [stable_id(token["id"])[:22]],
        "issued_at": world.timestamp(TIME, at=token["issued"]),
        "expires_at": world.timestamp(TIME, at=token["expires"]),
    }
    if "project_id" in token:
        body |= {"project": _named(world, "project", token["project_id"]), "is_domain": False}
    if "domain_id" in token:
        body["domain"] = _named(world, "domain", token["domain_id"])
    if token["roles"]:
        body["roles"] = token["roles"]
        if with_catalog:
            body["catalog"] = catalog(world, token.get("project_id"))
    if trust := world["trust"].get(token.get("trust_id")):
        body["OS-TRUST:trust"] = {
            "id": trust["id"],
            "impersonation": trust["impersonation"],
            "trustor_user": {"id": trust["trustor_user_id"]},
            "trustee_user": {"id": trust["trustee_user_id"]},
        }
    if credential := world["application_credential"].get(token.get("application_credential_id")):
        body["application_credential"] = {
            "id": credential["id"],
            "name": credential["name"],
            "restricted": not credential["unrestricted"],
        }
    return {"token": body}


def catalog(world: World, project_id: str | None) -> list[Json]:
    origins = world.settings.origins
    own = [
        (entry.type, entry.name, {k: v + entry.mount + entry.path for k, v in origins.items()})
        for entry in CATALOG
        if world.has(entry.type)
    ]
    external = world.settings.external_urls.items()
    others = [(type, type, dict.fromkeys(origins, url)) for type, url in external]
    # An assumed region is another name for the sandbox's only region.
    regions = [row["id"] for row in world["region"] if world.in_seed("region", row["id"])]
    return [
        {
            "id": stable_id(f"service/{type}"),
            "type": type,
            "name": name,
            "endpoints": [
                {
                    "id": stable_id(f"endpoint/{region}/{type}/{interface}"),
                    "interface": interface,
                    "region": region,
                    "region_id": region,
                    "url": url.replace("{project_id}", project_id or ""),
                }
                for region in regions
                for interface, url in urls.items()
                if project_id or "{project_id}" not in url
            ],
        }
        for type, name, urls in (*own, *others)
    ]


def _named(world: World, kind: str, id: str) -> Json:
    row = world[kind][id]
    named = {"id": id, "name": row["name"]}
    if kind != "domain":
        named["domain"] = _named(world, "domain", row["domain_id"])
    return named
