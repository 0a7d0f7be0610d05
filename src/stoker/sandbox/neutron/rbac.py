"""RBAC policies, which share an object with one other project or with all projects."""

from stoker.sandbox.core import Json, Request, Row, is_uuid
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error, forbidden, invalid
from stoker.sandbox.neutron.collection import COLLECTIONS, NeutronCollection, owns
from stoker.sandbox.neutron.fields import REQUIRED, Field
from stoker.sandbox.neutron.rest import serve

# For each kind that can be shared: the kind that uses it, and through which field.
_USERS = {
    "network": ("port", "network_id"),
    "qos_policy": ("port", "qos_policy_id"),
    "security_group": ("port", "security_groups"),
    "address_scope": ("subnetpool", "address_scope_id"),
    "subnetpool": ("subnet", "subnetpool_id"),
    "address_group": ("security_group_rule", "remote_address_group_id"),
}


class Policies(NeutronCollection):
    kind = "rbac_policy"
    path = "rbac-policies"
    missing = "RBAC policy of type unknown with ID {id} not found"
    fields = {
        "object_type": Field(fields.text, REQUIRED, put=False),
        "object_id": Field(fields.uuid, REQUIRED, put=False),
        "action": Field(fields.text, REQUIRED, put=False),
        "target_tenant": Field(fields.text, REQUIRED),
    }
    revised = False

    def authorize(self, request: Request, old: Row | None, given: Row) -> None:
        if given.get("target_tenant") == "*" and not request.caller.is_admin:
            raise forbidden(f"{'update' if old else 'create'}_rbac_policy", "target_tenant")

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        kind, action = new["object_type"], new["action"]
        if kind not in _USERS:
            raise invalid(f"'{kind}' is not a valid RBAC object type")
        if action != "access_as_shared" and (kind, action) != ("network", "access_as_external"):
            message = f"Invalid action '{action}' for object type '{kind}'."
            raise error(400, "InvalidActionForType", message)
        if (project := new["target_tenant"]) != "*" and not is_uuid(project):
            raise invalid(f"'{project}' is not a valid target project ID; expected a UUID or '*'")
        target = request.world[kind].get(new["object_id"])
        if target is None or not owns(request, target):
            raise invalid("Only admins can manipulate policies on objects they do not own")
        same = {name: new[name] for name in ("object_id", "action", "target_tenant")}
        if any(other["id"] != new["id"] for other in request.world[self.kind].where(**same)):
            message = "An RBAC policy already exists with those values."
            raise error(409, "DuplicateRbacPolicy", message)
        if old and old["target_tenant"] != new["target_tenant"] != "*":
            self._check_unused(request, old)

    def delete(self, request: Request, row: Row) -> None:
        self._check_unused(request, row)
        super().delete(request, row)

    def _check_unused(self, request: Request, policy: Row) -> None:
        world, id = request.world, policy["object_id"]
        target = world[policy["object_type"]][id]
        others = [other for other in world[self.kind].where(object_id=id) if other != policy]
        allowed = {target["project_id"], *(other["target_tenant"] for other in others)}
        if "*" in allowed or target.get("shared"):
            return
        kind, field = _USERS[policy["object_type"]]
        for user in world[kind].where(**{field: id}):
            device = world["router"].get(user.get("device_id")) or user
            project_id = device["project_id"]
            if (
                project_id
                and project_id not in allowed
                and policy["target_tenant"] in ("*", project_id)
            ):
                message = (
                    f"RBAC policy on object {id} cannot be removed"
                    " because other objects depend on it."
                )
                raise error(409, "RbacPolicyInUse", message)


def _drop_policies(request: Request, row: Row) -> None:
    request.world["rbac_policy"].delete_where(object_id=row["id"])


serve(Policies())
for _kind in _USERS:
    COLLECTIONS[_kind].before_delete(_drop_policies)
