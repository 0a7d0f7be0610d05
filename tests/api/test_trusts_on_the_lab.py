"""`kill -9` of the service leaves no trust in a real Keystone."""

import json
import os
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path

import pytest

from tests.api.process import Process
from tests.api.service import Client, eventually, send, sign_in_body
from tests.api.templates import simple
from tests.support.projects import own_project

pytestmark = pytest.mark.lab


@pytest.fixture
def user(lab_clouds):
    with own_project(lab_clouds) as project:
        yield project


@pytest.fixture
def serve(lab_clouds, tmp_path, user):
    """Starts the service, under an account with no privilege, and gives a client for `user`."""

    @contextmanager
    def serve(kill_at="$^"):
        env = {name: value for name, value in os.environ.items() if not name.startswith("OS_")} | {
            "OS_CLIENT_CONFIG_FILE": str(tmp_path / "clouds.yaml"),
            "OS_CLOUD": "service",
            "STOKER_STATE": f"sqlite:///{tmp_path}/state.db",
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "KILL_AT": kill_at,
        }
        auth, module = user.cloud["auth"], "tests.api.killed_at_log_line"
        reply = send("POST", f"{auth['auth_url']}/auth/tokens", sign_in_body(auth))
        with Process(tmp_path, "--listen=127.0.0.1:0", env=env, module=module) as process:
            try:
                token = reply.headers["X-Subject-Token"]
                yield process, Client(process.urls[0], token, reply.json["token"])
            finally:
                process.terminate()

    with own_project(lab_clouds) as account:
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"service": account.cloud}}))
        yield serve


def trusts(user):
    path = f"/v3/OS-TRUST/trusts?trustor_user_id={user.client.user_id}"
    return user.call("identity", "GET", path)["trusts"]


def test_a_trust_is_deleted_after_a_kill_during_a_create_or_a_delete(user, serve):
    with serve(kill_at="POST .*/OS-TRUST/trusts") as (_, api), pytest.raises(HTTPException):
        api.begin(simple())
    [orphan] = trusts(user)
    assert orphan["stoker_intent"]

    with serve() as (_, api):
        eventually(lambda: not trusts(user))
        stack = api.create(simple())
    with serve(kill_at="operation ended") as (process, api):
        api("DELETE", stack, status=204)
        process.wait()
    assert len(trusts(user)) == 1
    with serve():
        eventually(lambda: not trusts(user))
