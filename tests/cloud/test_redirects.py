"""Which redirects are followed, given that every request holds a token or a password."""

import pytest

from stoker.model import errors
from tests.cloud.scripted import AUTH, ScriptedTransport, token_body

OK = (200, {})


def delete(cloud):
    return cloud.request("network", "DELETE", "/ports/1", query={"a": "b"})


def moved(location, status=308):
    return status, b"", {"Location": location}


@pytest.mark.parametrize("status", [301, 302, 307, 308])
@pytest.mark.parametrize(
    ("location", "url"),
    [
        ("/net/v2.0/ports/1", "http://network/net/v2.0/ports/1?a=b"),
        ("https://NETWORK/v2.0/ports/1?a=b", "https://NETWORK/v2.0/ports/1?a=b"),
    ],
)
def test_a_move_on_the_same_server_is_followed(status, location, url):
    transport = ScriptedTransport(moved(location, status), OK)
    transport.run(delete)
    assert (transport.sent[1].method, transport.sent[1].url) == ("DELETE", url)


@pytest.mark.parametrize(
    "reply",
    [
        moved("https://other/v2.0/ports/1"),
        moved("//other/v2.0/ports/1"),
        moved("https://network:8443/v2.0/ports/1"),
        moved("http://network/v2.0/ports/1"),
        moved("https://network@other/v2.0/ports/1"),
        moved("https://other\\@network/v2.0/ports/1"),
        moved("https://network:port/v2.0/ports/1"),
        moved("/login", 302),
        moved("/v2.0/ports/1", 303),
    ],
)
def test_any_other_redirect_is_refused(reply):
    transport = ScriptedTransport(reply, OK, token=token_body({"network": "https://network"}))
    with pytest.raises(errors.Invalid, match="redirected to") as caught:
        transport.run(delete)
    assert "endpoint_override" in caught.value.hint
    assert len(transport.sent) == 1


def test_a_loop_of_redirects_ends():
    transport = ScriptedTransport(moved("/v2.0/ports/1"))
    with pytest.raises(errors.Invalid):
        transport.run(delete)
    assert len(transport.sent) == 6


def test_a_password_follows_keystone_on_its_own_server_only():
    settings = {"auth": AUTH | {"auth_url": "http://identity/old"}}
    transport = ScriptedTransport(moved("/v3/auth/tokens"))
    assert transport.run(lambda cloud: cloud.project_id, settings=settings) == "p1"

    transport = ScriptedTransport(moved("http://other/v3/auth/tokens"))
    with pytest.raises(errors.AuthenticationFailed, match="redirected to http://other"):
        transport.run(print, settings=settings)
    assert not transport.sign_ins
