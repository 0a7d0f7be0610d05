"""Counts the records that an operation decrypts and decodes among few and many other stacks."""

from collections import Counter
from dataclasses import replace

import pytest

from stoker.model.stack_writer import JournalEntry
from stoker.stacks import TemplateError
from stoker.store import codec
from stoker.store.encryption import RecordCipher
from tests.api.conftest import api, service  # noqa: F401
from tests.api.test_paging import add_stacks
from tests.support.world import hot, resource, unique_name

NET = hot({"net": resource("OS::Neutron::Net")})


def port_on(network):
    return hot({"port": resource("OS::Neutron::Port", network=network)})


@pytest.fixture
def reads(monkeypatch):
    """Counts the records that are `decrypted`, and those decoded by class name."""
    counts, decode, decrypt = Counter(), codec.decode, RecordCipher._decrypt

    def counted_decode(kind, *args, **overrides):
        counts[kind.__name__] += 1
        return decode(kind, *args, **overrides)

    def counted_decrypt(cipher, sealed):
        counts["decrypted"] += 1
        return decrypt(cipher, sealed)

    monkeypatch.setattr(codec, "decode", counted_decode)
    monkeypatch.setattr(RecordCipher, "_decrypt", counted_decrypt)
    return counts


@pytest.fixture
def add_copies(world):
    """Stores copies of a stack that has one port."""
    world.up(port_on("private"), name="original")
    (original,) = world.store.stacks()

    def add(numbers, *, empty=False, **changes):
        instances = [] if empty else world.store.instances(original.id)
        with world.store.lock("any", "any", "copies") as writer:
            for number in numbers:
                stack = replace(original, id=f"id{number}", name=f"s{number}", **changes)
                writer.commit(JournalEntry(stack, stack_changed=True, instances=instances))

    return add


def reads_of_a_deletion(world, reads):
    name = unique_name()  # Deleted stacks of the same name would be read too.
    world.up(NET, name=name)
    reads.clear()
    world.down(name=name)
    return reads.copy()


def test_a_deletion_reads_no_empty_stack(world, add_copies, reads):
    add_copies(range(70), empty=True)
    assert 0 < reads_of_a_deletion(world, reads)["Stack"] < 10


@pytest.mark.parametrize("changes", [{}, {"project_id": "other"}])
def test_a_deletion_reads_no_stack_that_an_earlier_deletion_has_read(
    world, add_copies, reads, changes
):
    counts = []
    for numbers in (range(2), range(2, 120)):
        add_copies(numbers, **changes)
        reads_of_a_deletion(world, reads)
        counts.append(reads_of_a_deletion(world, reads))
    few, many = counts
    assert 0 < many["decrypted"] == few["decrypted"]
    assert many["Stack"] == few["Stack"]


def test_a_deletion_decodes_no_unrelated_resource_of_another_project(world, add_copies, reads):
    reads_of_a_deletion(world, reads)
    alone = reads_of_a_deletion(world, reads)
    add_copies(range(120), project_id="other")
    assert 0 < reads_of_a_deletion(world, reads)["Instance"] == alone["Instance"]


def test_masking_a_hint_decodes_no_stack_without_secrets(world, add_copies, reads):
    add_copies(range(30))
    reads.clear()
    with pytest.raises(TemplateError, match="privat"):
        world.plan(port_on("privat"))
    assert reads["decrypted"] >= 30
    assert reads["Stack"] == reads["Instance"] == 0


def test_finding_a_nested_stack_by_name_reads_no_other_stack(service, api, reads):  # noqa: F811
    inner = {"files": {"inner.yaml": hot({})}}
    root = api.create(hot({"a-b": resource("inner.yaml")}), "my-root", **inner)
    nested = api.nested(root, "a-b")
    add_stacks(service, api, range(50))
    reads.clear()
    assert api("GET", nested.rpartition("/")[0], status=302).headers["Location"].endswith(nested)
    assert 0 < reads["Stack"] < 10
