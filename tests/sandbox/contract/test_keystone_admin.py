"""Keystone's administration: the directory, grants and the catalog's tables."""

import pytest

IDENTITY = "identity"


def create(admin, kind, **fields):
    return admin.create(IDENTITY, f"/{kind}s", {kind: {"name": admin.unique(), **fields}})


@pytest.mark.parametrize("kind", ["project", "user", "group", "role"])
def test_names_are_unique_and_only_an_admin_lists_them(cloud, admin, kind):
    created = create(admin, kind)
    assert (
        admin.request(IDENTITY, "POST", f"/{kind}s", {kind: {"name": created["name"]}}).status
        == 409
    )
    listed = admin.get(IDENTITY, f"/{kind}s?name={created['name']}")[f"{kind}s"]
    assert [item["id"] for item in listed] == [created["id"]]
    move = {kind: {"domain_id": "elsewhere"}}
    assert admin.request(IDENTITY, "PATCH", f"/{kind}s/{created['id']}", move).status == 400
    assert cloud.request(IDENTITY, "GET", f"/{kind}s").status == 403


def test_a_member_reads_its_own_project_and_domain(cloud):
    assert cloud.get(IDENTITY, f"/projects/{cloud.project_id}")["project"]["name"] == "demo"
    assert cloud.get(IDENTITY, "/domains/default")["domain"]["name"] == "Default"


def test_a_domain_is_disabled_first_and_deleted_with_its_contents(admin):
    domain = admin.call(IDENTITY, "POST", "/domains", {"domain": {"name": admin.unique()}})[
        "domain"
    ]
    path = f"/domains/{domain['id']}"
    project = create(admin, "project", domain_id=domain["id"])
    create(admin, "project", domain_id=domain["id"], parent_id=project["id"])
    refusals = [
        admin.request(IDENTITY, "DELETE", target).status
        for target in (path, f"/projects/{project['id']}")
    ]
    admin.call(IDENTITY, "PATCH", path, {"domain": {"enabled": False}})
    admin.call(IDENTITY, "DELETE", path)
    assert refusals == [403, 403]
    gone = admin.request(IDENTITY, "GET", f"/projects/{project['id']}")
    assert gone.json["error"]["message"] == f"Could not find project: {project['id']}."


def test_grants_and_memberships_are_deleted_with_their_group(admin):
    user, group, project, role = (
        create(admin, k)["id"] for k in ("user", "group", "project", "role")
    )
    grant = f"/projects/{project}/groups/{group}/roles/{role}"
    assert admin.request(IDENTITY, "DELETE", grant).status == 404
    for path in (grant, grant, f"/groups/{group}/users/{user}"):
        admin.call(IDENTITY, "PUT", path)
    (listed,) = admin.get(IDENTITY, f"/role_assignments?role.id={role}")["role_assignments"]
    assert (listed["group"], listed["scope"]) == ({"id": group}, {"project": {"id": project}})
    assert [item["id"] for item in admin.get(IDENTITY, f"/users/{user}/groups")["groups"]] == [
        group
    ]
    admin.call(IDENTITY, "DELETE", f"/groups/{group}")
    assert admin.get(IDENTITY, f"/role_assignments?role.id={role}")["role_assignments"] == []
    assert admin.get(IDENTITY, f"/users/{user}/groups")["groups"] == []


def test_an_endpoint_blocks_deleting_its_region_and_is_deleted_with_its_service(admin):
    region = create(admin, "region", id=admin.unique())["id"]
    service = create(admin, "service", type=admin.unique())["id"]
    where = {"interface": "public", "url": "http://service.invalid", "enabled": False}
    endpoint = create(admin, "endpoint", service_id=service, region_id=region, **where)["id"]
    assert admin.request(IDENTITY, "GET", f"/regions?name={region}").status == 400
    assert admin.request(IDENTITY, "DELETE", f"/regions/{region}").status == 403
    admin.call(IDENTITY, "DELETE", f"/services/{service}")
    assert admin.request(IDENTITY, "GET", f"/endpoints/{endpoint}").status == 404
