"""Sends the same calls to the lab's Heat and to `stoker serve`, and compares the replies."""

from pathlib import Path

import pytest

from tests.api.differential.allowed import ALLOWED
from tests.api.differential.calls import STORIES, record
from tests.api.differential.replies import differences
from tests.api.process import Process, lab_environment
from tests.api.service import Client, eventually, send, sign_in_body
from tests.conftest import LAB_PORTS
from tests.support.projects import own_project

pytestmark = [pytest.mark.heat, pytest.mark.full, pytest.mark.timeout(1800)]

SEED = 1
DOCS = Path(__file__).parents[3] / "docs/heat-api.md"


def replies_of(url, auth):
    reply = send("POST", f"{auth['auth_url']}/auth/tokens", sign_in_body(auth))
    api = Client(url, reply.headers["X-Subject-Token"], reply.json["token"])
    try:
        return [record(story, api, SEED) for story in STORIES]
    finally:
        for stack in api.get("/stacks")["stacks"]:
            api("DELETE", stack["links"][0]["href"])
        eventually(lambda: not api.names())


@pytest.fixture(scope="module")
def found(tmp_path_factory, lab_clouds):
    folder = tmp_path_factory.mktemp("serve")
    with (
        own_project(lab_clouds) as project,
        Process(folder, "--listen=127.0.0.1:0", env=lab_environment(folder, lab_clouds)) as serve,
    ):
        try:
            stoker = replies_of(serve.urls[0], project.cloud["auth"])
        finally:
            serve.terminate()
        heat = replies_of(f"http://127.0.0.1:{LAB_PORTS['heat']}", project.cloud["auth"])
    return [item for pair in zip(heat, stoker, strict=True) for item in differences(*pair)]


def test_the_replies_differ_only_as_the_docs_say(found):
    unexpected = [item for item in found if not any(entry.matches(item) for entry in ALLOWED)]
    assert not unexpected, "\n".join(map(str, unexpected))
    docs = DOCS.read_text()
    assert {entry.row for entry in ALLOWED if f"\n| {entry.row} |" not in docs} == set()
    assert [entry for entry in ALLOWED if not any(map(entry.matches, found))] == []
