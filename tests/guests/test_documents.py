"""Configs and deployments as the HTTP API makes and reads them."""

import pytest

from stoker.guests import configs, deployments, receive
from stoker.model.errors import NotFound, Refused
from stoker.store import Store


@pytest.fixture
def documents():
    store = Store("sqlite://")
    yield store.documents("project")
    store.close()


def deploy(documents, name="step", **config):
    made = configs.create(documents, {"name": name, **config})
    fields = {"server_id": "server", "config_id": made.id, "status": "IN_PROGRESS"}
    return deployments.create(documents, fields)


def test_a_servers_deployments_are_in_order_of_name(documents):
    for name in "bca":
        deploy(documents, name)
    assert [config["name"] for config in deployments.for_server(documents, "server")] == [
        "a",
        "b",
        "c",
    ]
    assert deployments.for_server(documents, "other") == []


@pytest.mark.parametrize(
    ("answer", "status", "reason"),
    [
        (None, "COMPLETE", "Outputs received"),
        ({"deploy_status_code": "0"}, "COMPLETE", "Outputs received"),
        ({"deploy_status_code": 2}, "FAILED", "non-zero status code: 2"),
        ({"problem": "no disk"}, "FAILED", "problem : no disk"),
    ],
)
def test_a_signal_decides_the_status(documents, answer, status, reason):
    id = deploy(documents, outputs=[{"name": "problem", "error_output": True}]).id
    receive.signal(documents, id, answer)
    shown = deployments.view(deployments.get(documents, id))
    assert shown["status"] == status
    assert reason in shown["status_reason"]


def test_only_the_first_signal_and_its_declared_outputs_count(documents):
    id = deploy(documents, outputs=[{"name": "result"}]).id
    receive.signal(documents, id, {"result": 1, "other": 2})
    assert receive.signal(documents, id, {"result": 3}) is None
    outputs = deployments.get(documents, id).body["output_values"]
    assert outputs == {"result": 1, **dict.fromkeys(deployments.STANDARD_OUTPUTS)}


def test_an_update_keeps_the_fields_that_it_omits(documents):
    before = deploy(documents)
    after = deployments.update(documents, before.id, {"action": "UPDATE", "server_id": "other"})
    assert after.body == before.body | {"action": "UPDATE"}


def test_a_config_in_use_is_not_deleted(documents):
    deployment = deploy(documents)
    config_id = deployment.body["config_id"]
    with pytest.raises(Refused, match="referenced"):
        deployments.delete_config(documents, config_id)
    documents.delete(deployments.KIND, deployment.id)
    deployments.delete_config(documents, config_id)
    with pytest.raises(NotFound):
        configs.get(documents, config_id)


@pytest.mark.parametrize(
    "fields",
    [
        {"name": 1},
        {"inputs": {}},
        {"inputs": ["a"]},
        {"inputs": [{"name": "a", "colour": "red"}]},
        {"outputs": [{"name": "a", "type": ["String"]}]},
    ],
)
def test_a_malformed_config_is_refused(documents, fields):
    with pytest.raises(Refused):
        configs.create(documents, fields)


def test_a_malformed_deployment_is_refused(documents):
    with pytest.raises(Refused, match="needs a server_id"):
        deployments.create(documents, {})
    with pytest.raises(Refused, match="must be a string"):
        deployments.create(documents, {"server_id": ["a"]})
    with pytest.raises(NotFound, match="config"):
        deployments.create(documents, {"server_id": "a", "config_id": "absent"})
