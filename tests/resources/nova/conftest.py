"""Fixtures that run stacks and inspect the cloud: the sandbox, and for `anywhere` the lab too."""

from contextlib import closing

import pytest
import yaml

from stoker.model.errors import Gone
from tests.resources.lifecycle.case import Case
from tests.resources.lifecycle.runner import CaseRunner


class NovaRunner(CaseRunner):
    def __init__(self, user="lab", **options):
        super().__init__(Case("", "", user=user), **options)

    def send(self, service, method, path, body=None, version=None):
        """Send a request as the user. It is not counted among Stoker's writes."""
        sent = len(self.wire.writes)
        request = self.cloud.request(service, method, path, json=body, microversion=version)
        reply = self.world.run(request)
        del self.wire.writes[sent:]
        return reply.json

    def get_object(self, service, kind, name):
        """The object of a resource or with an ID, or None if it is gone."""
        id = self.world.ids().get(name, name) if self.world.stacks.list() else name
        try:
            return self.send(service, "GET", f"/{kind}s/{id}")[kind]
        except Gone:
            return None

    def server(self, name="server"):
        return self.get_object("compute", "server", name)

    def volume(self, name="volume"):
        return self.get_object("block-storage", "volume", name)

    def act(self, name, **action):
        self.send("compute", "POST", f"/servers/{self.world.ids()[name]}/action", action)
        self.world.sleep(1)

    def until(self, condition):
        for _ in range(600):
            if condition():
                return
            self.world.sleep(0.3)
        raise AssertionError("it did not happen in time")

    def finish(self, refused=()):
        """`refused` has the resources whose DELETE may be turned down once."""
        ids = self.world.ids() if refused else {}
        self.down()
        actual = [
            (method, url.rpartition("/")[2])
            for method, url, status, _ in self.wire.refused
            if status < 500
        ]
        assert actual == [("DELETE", ids[name]) for name in refused], self.wire.refused


@pytest.fixture
def runner():
    with closing(NovaRunner()) as runner:
        yield runner


@pytest.fixture
def admin_runner():
    with closing(NovaRunner("lab-admin")) as runner:
        yield runner


@pytest.fixture(params=["sandbox", pytest.param("lab", marks=pytest.mark.lab)])
def anywhere(request, lab_clouds):
    on_lab = request.param == "lab"
    account = yaml.safe_load(lab_clouds.read_text())["clouds"]["lab"] if on_lab else None
    with closing(NovaRunner(lab=account)) as runner:
        yield runner
