"""The seeded domain, projects, users and roles, and the lookup of a user's roles."""

from stoker.sandbox.core import Row, World, stable_id
from stoker.sandbox.keystone.api import service

PASSWORD = "stoker-lab"
CLOUDS = {"lab": "demo", "lab-alt": "alt_demo", "lab-admin": "admin"}

_IMPLIES = {"admin": "manager", "manager": "member", "member": "reader"}


@service.seed
def seed(world: World) -> None:
    common = {"description": "", "enabled": True, "options": {}}
    world["domain"].put({"id": "default", "name": "Default", "tags": [], **common})
    for name in ("admin", "manager", "member", "reader", "service", "heat_stack_user"):
        world["role"].put({"id": stable_id(f"role/{name}"), "name": name, "domain_id": None})
    common["domain_id"] = "default"
    for name in (*CLOUDS.values(), "service"):
        hierarchy = {"parent_id": "default", "is_domain": False, "tags": []}
        world["project"].put(
            {"id": stable_id(f"project/{name}"), "name": name, **hierarchy, **common}
        )
    for name in CLOUDS.values():
        user_id = stable_id(f"user/{name}")
        world["user"].put({"id": user_id, "name": name, "password": PASSWORD, **common})
        role_id = stable_id("role/admin" if name == "admin" else "role/member")
        grant(world, user_id, stable_id(f"project/{name}"), role_id)


def grant(world: World, actor_id: str, target_id: str, role_id: str) -> None:
    """Give a user or group a role on a project or domain."""
    world["role_assignment"].put(
        {
            "id": f"{actor_id}/{target_id}/{role_id}",
            "actor_id": actor_id,
            "target_id": target_id,
            "role_id": role_id,
        }
    )


def roles_of(world: World, user_id: str, target_id: str) -> list[Row]:
    """A user's roles on a project or domain, including group roles and implied roles."""
    groups = [row["group_id"] for row in world["group_membership"].where(user_id=user_id)]
    ids = [
        assignment["role_id"]
        for actor_id in (user_id, *groups)
        for assignment in world["role_assignment"].where(actor_id=actor_id, target_id=target_id)
    ]
    if world.settings.lab_is_admin and user_id == stable_id("user/demo") and ids:
        ids.append(stable_id("role/admin"))
    return with_implied(world, ids)


def with_implied(world: World, role_ids: list[str]) -> list[Row]:
    roles: dict[str, Row] = {}
    for role in map(world["role"].get, role_ids):
        while role:
            roles[role["id"]] = role
            implied = _IMPLIES.get(role["name"])
            role = world["role"].first(name=implied) if implied else None
    return list(roles.values())
