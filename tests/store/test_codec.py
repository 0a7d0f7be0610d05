"""Stored field names are a format: a rename or an unknown key must never lose data."""

import json
from dataclasses import dataclass, field

import pytest

from stoker.model.errors import StateError
from stoker.model.instance import Instance, Intent, Status
from stoker.model.stored_names import stored_as
from stoker.store import codec


@dataclass
class Renamed:
    name: str
    result: Status = field(default=Status.COMPLETE, metadata=stored_as("status"))


def test_a_renamed_field_keeps_its_stored_name():
    stored = {"name": "web", "status": "FAILED"}
    assert json.loads(codec.encode(Renamed("web", Status.FAILED))) == stored
    assert codec.decode(Renamed, json.dumps(stored)).result is Status.FAILED


def test_a_missing_key_takes_the_default():
    assert codec.decode(Renamed, '{"name": "web"}') == Renamed("web", Status.COMPLETE)


@pytest.mark.parametrize("nested", [False, True])
def test_an_unknown_key_is_an_error(nested):
    instance = Instance("uid", "web", "T", "T", intents={"": Intent("", "mark")})
    stored = json.loads(codec.encode(instance))
    (stored["intents"][""] if nested else stored)["retention_days"] = 30
    with pytest.raises(StateError, match="does not know: retention_days") as caught:
        codec.decode(Instance, json.dumps(stored))
    assert "Upgrade Stoker" in caught.value.hint
