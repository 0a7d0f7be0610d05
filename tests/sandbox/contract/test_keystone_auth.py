"""Tokens: how they are issued, what they contain, and when they stop working."""

import pytest

from tests.support.rest import Response

TRUSTS = "/OS-TRUST/trusts"


def log_in(cloud, method, proof, scope=None) -> Response:
    auth = {"identity": {"methods": [method], method: proof}} | ({"scope": scope} if scope else {})
    return cloud.request("identity", "POST", "/auth/tokens", {"auth": auth}, {"X-Auth-Token": None})


def password(client, secret=None):
    return {"user": {"id": client.user_id, "password": secret or client.auth["password"]}}


def validate(client, token):
    return client.request("identity", "GET", "/auth/tokens", headers={"X-Subject-Token": token})


def test_versions_are_discovered_without_a_token(cloud):
    root = cloud.endpoint("identity").removesuffix("/v3")
    reply = cloud.request(None, "GET", root, headers={"X-Auth-Token": None})
    assert reply.status == 300
    assert reply.json["versions"]["values"][0]["links"][0]["href"] == f"{root}/v3/"
    assert cloud.get("identity", "")["version"]["status"] == "stable"


def test_a_token_names_its_project_roles_and_endpoints(cloud, admin):
    assert cloud.token_body["project"]["name"] == "demo"
    assert cloud.token_body["project"]["domain"] == {"id": "default", "name": "Default"}
    assert {role["name"] for role in cloud.token_body["roles"]} == {"member", "reader"}
    assert {"admin", "member"} <= {role["name"] for role in admin.token_body["roles"]}
    assert cloud.endpoint("identity") != cloud.endpoint("identity", "internal")


def test_a_wrong_password_or_project_is_401(cloud, alt):
    reply = log_in(cloud, "password", password(cloud, "wrong"))
    assert (reply.status, reply.json["error"]["title"]) == (401, "Unauthorized")
    scope = {"project": {"id": alt.project_id}}
    assert log_in(cloud, "password", password(cloud), scope).status == 401


def test_a_token_is_rescoped_validated_and_revoked(cloud, alt, admin):
    unscoped = log_in(cloud, "password", password(cloud))
    assert "catalog" not in unscoped.json["token"]
    proof = {"id": unscoped.headers["x-subject-token"]}
    scoped = log_in(cloud, "token", proof, {"project": {"id": cloud.project_id}})
    token = scoped.headers["x-subject-token"]
    assert validate(admin, token).json["token"]["project"]["id"] == cloud.project_id
    assert validate(alt, token).status == 403
    cloud.call("identity", "DELETE", "/auth/tokens", headers={"X-Subject-Token": token})
    assert validate(admin, token).status == 404
    assert (
        cloud.request("identity", "GET", "/auth/projects", None, {"X-Auth-Token": token}).status
        == 401
    )


def test_a_user_lists_only_their_own_projects_and_domains(cloud, alt):
    for path in ("/auth/projects", f"/users/{cloud.user_id}/projects"):
        assert [row["id"] for row in cloud.get("identity", path)["projects"]] == [cloud.project_id]
    assert cloud.get("identity", "/auth/domains")["domains"] == []
    assert alt.request("identity", "GET", f"/users/{cloud.user_id}/projects").status == 403


def test_an_application_credential_gives_its_project(cloud):
    path = f"/users/{cloud.user_id}/application_credentials"
    created = cloud.create("identity", path, {"application_credential": {"name": cloud.unique()}})
    reply = log_in(
        cloud, "application_credential", {"id": created["id"], "secret": created["secret"]}
    )
    assert reply.json["token"]["project"]["id"] == cloud.project_id
    assert reply.json["token"]["application_credential"]["restricted"] is True
    assert (
        log_in(cloud, "application_credential", {"id": created["id"], "secret": "x"}).status == 401
    )


def test_a_trust_delegates_a_project_to_its_trustee_alone(cloud, alt, admin):
    trust = {
        "trustor_user_id": cloud.user_id,
        "trustee_user_id": alt.user_id,
        "project_id": cloud.project_id,
        "impersonation": True,
        "roles": [{"name": "member"}],
    }
    created = cloud.create("identity", "/OS-TRUST/trusts", {"trust": trust})
    scope = {"OS-TRUST:trust": {"id": created["id"]}}
    token = log_in(alt, "password", password(alt), scope).json["token"]
    assert (token["user"]["id"], token["project"]["id"]) == (cloud.user_id, cloud.project_id)
    assert log_in(admin, "password", password(admin), scope).status == 403


def trust_of(cloud, trustee, **fields):
    parties = {"trustor_user_id": cloud.user_id, "trustee_user_id": trustee.user_id}
    grant = {"project_id": cloud.project_id, "impersonation": True, "roles": [{"name": "member"}]}
    return {"trust": parties | grant | fields}


def trust_token(trustee, trust):
    scope = {"OS-TRUST:trust": {"id": trust["id"]}}
    return log_in(trustee, "password", password(trustee), scope).headers["x-subject-token"]


@pytest.mark.parametrize(("impersonation", "status"), [(True, 403), (False, 200)])
def test_a_trusts_token_validates_itself_only_without_impersonation(
    cloud, alt, admin, impersonation, status
):
    trust = cloud.create("identity", TRUSTS, trust_of(cloud, alt, impersonation=impersonation))
    token = trust_token(alt, trust)
    headers = {"X-Auth-Token": token, "X-Subject-Token": token}
    assert cloud.request("identity", "GET", "/auth/tokens", headers=headers).status == status
    assert validate(admin, token).status == 200


def test_a_trust_is_passed_on_only_if_it_allows_that_and_ends_with_its_parent(cloud, alt, admin):
    def pass_on(trust):
        headers = {"X-Auth-Token": trust_token(alt, trust)}
        return cloud.request("identity", "POST", TRUSTS, trust_of(cloud, admin), headers)

    assert pass_on(cloud.create("identity", TRUSTS, trust_of(cloud, alt))).status == 403
    parent = cloud.create("identity", TRUSTS, trust_of(cloud, alt, allow_redelegation=True))
    child = pass_on(parent).json["trust"]
    assert (child["redelegated_trust_id"], child["redelegation_count"]) == (parent["id"], 0)
    cloud.call("identity", "DELETE", f"{TRUSTS}/{parent['id']}")
    assert cloud.request("identity", "GET", f"{TRUSTS}/{child['id']}").status == 404


def test_not_even_an_unrestricted_application_credential_manages_trusts(cloud, alt):
    path = f"/users/{cloud.user_id}/application_credentials"
    wanted = {"name": cloud.unique(), "unrestricted": True}
    created = cloud.create("identity", path, {"application_credential": wanted})
    proof = {"id": created["id"], "secret": created["secret"]}
    token = log_in(cloud, "application_credential", proof).headers["x-subject-token"]
    trust = cloud.create("identity", TRUSTS, trust_of(cloud, alt))
    requests = [
        ("POST", TRUSTS, trust_of(cloud, alt)),
        ("GET", f"{TRUSTS}?trustor_user_id={cloud.user_id}", None),
        ("GET", f"{TRUSTS}/{trust['id']}", None),
        ("DELETE", f"{TRUSTS}/{trust['id']}", None),
    ]
    for request in requests:
        assert cloud.request("identity", *request, {"X-Auth-Token": token}).status == 403
