"""An upload that stalls holds up no other request."""

import json
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.api.service import eventually
from tests.support.world import hot

BODY = json.dumps({"template": hot({})}).encode().ljust(1000)


@pytest.fixture
def start_upload(api):
    """Sends all of a request but its last byte, and returns the connection."""
    with ExitStack() as connections:

        def start():
            address = ("127.0.0.1", urlsplit(api.url).port)
            connection = connections.enter_context(socket.create_connection(address, timeout=60))
            head = (
                f"POST /v1/{api.project_id}/validate HTTP/1.1\r\nHost: stoker\r\n"
                f"X-Auth-Token: {api.token}\r\nContent-Length: {len(BODY)}\r\n\r\n"
            )
            connection.sendall(head.encode() + BODY[:-1])
            return connection

        yield start


def test_a_project_is_served_while_its_uploads_stall(api, start_upload):
    assert api.names() == []
    stalled = [start_upload() for _ in range(40)]
    api.create(hot({}))
    assert api.names() == ["demo"]
    for connection in stalled:
        connection.sendall(BODY[-1:])
        assert connection.recv(12) == b"HTTP/1.1 200"


def test_the_memory_that_a_projects_uploads_hold_is_limited(service, api, start_upload):
    service.start(max_body_bytes=len(BODY))
    stalled = [start_upload() for _ in range(32)]

    def is_full():
        if api("POST", "/validate", b"{}".ljust(33)).status == 429:
            return True
        # That request may have taken the place of an upload which was still arriving.
        stalled.append(start_upload())
        return False

    eventually(is_full)
    assert api.names() == []
    service.client("lab-alt")("POST", "/validate", BODY, 200)
    for connection in stalled:
        connection.close()
    eventually(lambda: api("POST", "/validate", BODY).status == 200)
