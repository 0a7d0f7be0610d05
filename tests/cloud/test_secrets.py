"""Reading a Barbican secret by name."""

import pytest

from stoker.cloud.secrets import read_named_secret
from stoker.model.errors import Ambiguous, NotFound
from tests.cloud.test_in_the_sandbox import in_sandbox


def read(name, stored):
    async def use(cloud, _sandbox):
        for stored_name, payload in stored:
            text = {"payload": payload, "payload_content_type": "text/plain"} if payload else {}
            await cloud.request(
                "key-manager", "POST", "/secrets", json={"name": stored_name, **text}
            )
        return await read_named_secret(cloud, name)

    return in_sandbox(use)


def test_only_the_exact_name_matches():
    stored = [("db-token", "dash"), ("DB_TOKEN", "upper"), ("db_token", "exact")]
    assert read("db_token", stored) == b"exact"


@pytest.mark.parametrize(
    ("stored", "error", "message"),
    [
        ([], NotFound, "no Barbican secret named 'token'"),
        ([("token", None)], NotFound, "has no payload"),
        ([("token", "a"), ("token", "b")], Ambiguous, "Several"),
    ],
)
def test_a_name_without_exactly_one_payload_is_an_error(stored, error, message):
    with pytest.raises(error, match=message):
        read("token", stored)
