"""A temporary project on the lab, for tests that look at every object in a project."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.support.rest import Client, LabTransport


class Project:
    """`cloud` is the project's clouds.yaml entry. `call` works like `Sandbox.call`."""

    def __init__(self, transport, cloud):
        self.cloud = cloud
        transport.credentials = {"own": cloud}.__getitem__
        self.client = Client(transport, "own")

    def call(self, service, method, path, body=None):
        root = urlsplit(self.client.endpoint(service))
        return self.client.call(service, method, f"{root.scheme}://{root.netloc}{path}", body)

    @property
    def environment(self):
        return {f"OS_{name.upper()}": value for name, value in self.cloud["auth"].items()}


@contextmanager
def own_project(clouds_file, role_name="member"):
    admin = Client(LabTransport(clouds_file), "lab-admin")
    keystone, name = admin.auth["auth_url"], admin.unique("project")
    password = admin.auth["password"]
    try:
        project = admin.create(None, f"{keystone}/projects", {"project": {"name": name}})
        user = admin.create(
            None, f"{keystone}/users", {"user": {"name": name, "password": password}}
        )
        [role] = admin.get(None, f"{keystone}/roles?name={role_name}")["roles"]
        grant = f"{keystone}/projects/{project['id']}/users/{user['id']}/roles/{role['id']}"
        admin.call(None, "PUT", grant)
        auth = {**admin.auth, "username": name, "project_name": name}
        yield Project(LabTransport(clouds_file), {"auth": auth})
    finally:
        admin.clean_up()
