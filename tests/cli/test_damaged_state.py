"""A state file that has lost its content is not taken for a new one."""

import base64

import pytest

from tests.support.world import hot, resource

FLAT = hot({"net": resource("OS::Neutron::Net")})
KEY = base64.b64encode(bytes(32)).decode()


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{tmp_path}/state.db")
    return tmp_path / "state.db"


@pytest.mark.parametrize(("content", "key"), [(b"", ""), (b"\n", KEY)])
def test_a_truncated_file_is_refused_and_left_alone(stoker, file, monkeypatch, content, key):
    monkeypatch.setenv("STOKER_KEY", key)
    stoker.write(FLAT)
    stoker.start("up demo -t main.yaml --sandbox --yes").communicate()
    file.write_bytes(content)
    for words in ("list", "state init", "up demo -t main.yaml --sandbox --yes"):
        assert "the file is damaged" in stoker(words, 1).stderr
    service = stoker.start("serve --sandbox --listen 127.0.0.1:0")
    assert "the file is damaged" in service.communicate(timeout=60)[1]
    assert file.read_bytes() == content

    file.unlink()
    assert stoker.json("list") == []


def test_an_empty_file_that_was_never_used_is_new(stoker, file):
    file.touch()
    stoker.up(FLAT)
    assert len(stoker.json("list")) == 1
