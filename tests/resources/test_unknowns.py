"""While planning, any value at any depth may be Unknown, and no pure method may fail on it."""

import pytest

from stoker.model.facts import JointFact
from stoker.model.schema import Property
from stoker.model.values import Unknown
from stoker.resources import catalogue

TYPES = [name for name in catalogue().names() if catalogue().get(name).service == "network"]


class NoPeers:
    def get(self, reference):
        return None

    def having(self, kind, name, value):
        return []


def unknown_at(depth, schema, source):
    if depth and schema.type == "list":
        return [unknown_at(depth - 1, schema.items or Property(), source)]
    if depth and schema.keys:
        return {k: unknown_at(depth - 1, each, f"{source}.{k}") for k, each in schema.keys.items()}
    return Unknown(source)


@pytest.mark.parametrize("name", TYPES)
def test_unknown_values_raise_no_exception_and_settle_nothing(name):
    type, peers = catalogue().get(name), NoPeers()
    schemas = type.schema.properties
    before = {key: each.default for key, each in schemas.items()}
    for depth in range(4):
        given = {key: unknown_at(depth, each, key) for key, each in schemas.items()}
        properties = type.normalise(given)
        list(type.check(properties))
        facts = []
        for need in type.needs(properties, peers):
            facts += need.fact.parts() if isinstance(need.fact, JointFact) else [need.fact]
        facts += type.provides(Unknown("it"), properties, peers)
        assert [fact for fact in facts if fact.subject is not None] == []
        set(type.claims(properties, peers))
        type.predict(properties)
        assert type.lock(properties, peers) is None
        fixed = {key for key, each in schemas.items() if not each.update}
        assert fixed <= type.impact(before, properties, set(schemas)).replace
