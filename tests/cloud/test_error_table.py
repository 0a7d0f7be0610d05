"""The error table, against what real services answered (see record.py)."""

import json
from pathlib import Path

import pytest

from stoker.model import errors
from tests.cloud.scripted import BARE_404, ID, ScriptedTransport, neutron_error

RECORDED = [
    pytest.param(file.stem, case, id=f"{file.stem}: {case['name']}")
    for file in sorted((Path(__file__).parent / "recordings").glob("*.json"))
    for case in json.loads(file.read_text())
]
SERVICES = sorted({param.values[0] for param in RECORDED})


def refusal(service, method, path, *answers):
    with pytest.raises(errors.CloudError) as caught:
        ScriptedTransport(*answers).run(
            lambda cloud: cloud.request(service, method, path), ready_timeout=1
        )
    return caught.value


@pytest.mark.parametrize(("service", "case"), RECORDED)
def test_recorded_error_reply(service, case):
    recorded = (case["status"], case["body"].encode(), case["headers"])

    def answer(request):
        if request.method == case["method"] and request.path.endswith(case["path"]):
            return recorded
        # A read of the parent finds the objects that the recorder created.
        if service == "compute":
            return recorded if case["means"] == "Gone" else (200, {"server": {"status": "BUILD"}})
        return 200, {"tags": []} if service == "image" else []

    transport = ScriptedTransport(answer)
    path = case["path"].replace("/auth/tokens", "/users") if case["status"] == 401 else case["path"]
    case = case | {"path": path}
    with pytest.raises(errors.CloudError) as caught:
        transport.run(lambda cloud: cloud.request(service, case["method"], path), ready_timeout=1)
    assert type(caught.value).__name__ == case["means"]
    assert caught.value.request_id == case["headers"].get("x-openstack-request-id", "")
    assert caught.value.request_id in caught.value.message


def test_every_service_of_the_lab_is_recorded():
    assert len(SERVICES) == 9


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT"])
@pytest.mark.parametrize(
    "body",
    [
        b"",
        BARE_404[1],
        f"<p>The requested URL /image/v2/secrets/{ID} was not found on this server.</p>".encode(),
        {"message": "no Route matched with those values"},
        {"error": {"code": 404, "message": f"Cannot route /v2/things/{ID}"}},
        {"itemNotFound": {"code": 404, "message": "The resource could not be found."}},
        neutron_error(404, "HTTPNotFound", "The resource could not be found.")[1],
    ],
)
def test_a_bare_404_proves_nothing(service, method, body):
    assert type(refusal(service, method, f"/things/{ID}", (404, body))) is errors.NotReady


def test_a_delete_that_fails_on_another_missing_object_is_retried():
    other = neutron_error(404, "PortNotFound", f"Port {ID.replace('1', '9')} could not be found.")
    transport = ScriptedTransport(other, (204, b""))
    reply = transport.run(lambda cloud: cloud.request("network", "DELETE", f"/subnets/{ID}"))
    assert reply.status == 204


def test_swift_404_for_an_object_that_is_still_listed_is_retried():
    transport = ScriptedTransport(BARE_404, (200, [{"name": "a b"}]), (204, b""))
    transport.run(lambda cloud: cloud.request("object-store", "DELETE", "/box/a%20b"))
    assert [request.method for request in transport.sent] == ["DELETE", "GET", "DELETE"]
    assert transport.sent[1].query["prefix"] == ["a b"]


def test_swift_404_for_an_upload_is_not_settled_by_the_absence_of_the_object():
    transport = ScriptedTransport(BARE_404, (200, [{"name": "box"}]), (201, b""))
    reply = transport.run(lambda cloud: cloud.request("object-store", "PUT", "/box/new"))
    assert reply.status == 201


def test_a_maintenance_page_is_not_an_empty_swift_listing():
    def answer(request):
        return (200, b"<html>Back soon</html>") if request.method == "GET" else BARE_404

    assert type(refusal("object-store", "DELETE", "/box/thing", answer)) is errors.NotReady


def test_the_clouds_message_is_one_bounded_line():
    error = refusal("network", "POST", "/ports", neutron_error(400, "Bad", "no\n\x1b[2Jway " * 999))
    assert error.message.startswith("Neutron refused POST /ports: no [2Jway no")
    assert len(error.message) < 600
    assert (error.service, error.status, error.error_type) == ("network", 400, "Bad")
