"""Guests' secrets, checked against signatures that the guests' own libraries made."""

from dataclasses import asdict

import pytest

from stoker.guests import keys
from stoker.guests.keys import GuestKey, Purpose
from stoker.store import Store

KEY = GuestKey(
    id="a" * 32,
    secret="b" * 40,
    purpose="read",
    target="server-id",
    project_id="project",
    root_id="root",
    stack_id="stack-id",
    stack_name="a stack",
    resources=["sérver"],
    base="http://stoker.example:8000",
)

# From keystoneclient's Ec2Signer, which os-collect-config uses.
VERSION_2 = {
    "Action": "DescribeStackResource",
    "StackName": "a stack",
    "LogicalResourceId": "sérver",
    "AWSAccessKeyId": KEY.id,
    "SignatureVersion": "2",
    "SignatureMethod": "HmacSHA256",
    "Signature": "M36SgI84w1siTuYDgLgoOrX24sEqae8r5LIyHFxdOUs=",
}

# From boto 2.49, which cfn-hup uses.
TARGET = "/v1/?Action=DescribeStackResource&ContentType=JSON&StackName=a%20stack"
VERSION_4 = {
    "Host": "stoker.example:8000",
    "X-Amz-Date": "20261225T085848Z",
    "Authorization": f"AWS4-HMAC-SHA256 Credential={KEY.id}/20261225/example/stoker/aws4_request,"
    "SignedHeaders=host;x-amz-date,"
    "Signature=a1223ad92747d00f32e321e7c1201ffc5c0b270e4e19e6bce5e2eed091ed876f",
}


@pytest.fixture
def find():
    store = Store("sqlite://")
    store.documents("project").put(keys.KIND, KEY.id, asdict(KEY))
    yield store.document
    store.close()


@pytest.mark.parametrize("host", ["stoker.example:8000", "STOKER.example:8000", "behind-a-proxy"])
def test_a_version_2_signature_is_accepted(find, host):
    assert keys.by_signature(find, "GET", host, "/v1/", VERSION_2) == KEY


@pytest.mark.parametrize(
    ("method", "path", "change"),
    [
        ("POST", "/v1/", {}),
        ("GET", "/v1/other", {}),
        ("GET", "/v1/", {"LogicalResourceId": "other"}),
        ("GET", "/v1/", {"Extra": "\ud800"}),
        ("GET", "/v1/", {"Signature": ""}),
        ("GET", "/v1/", {"Signature": "é"}),
        ("GET", "/v1/", {"SignatureMethod": "None"}),
        ("GET", "/v1/", {"AWSAccessKeyId": "c" * 32}),
        ("GET", "/v1/", {"AWSAccessKeyId": "\0"}),
    ],
)
def test_an_altered_request_matches_no_key(find, method, path, change):
    assert keys.by_signature(find, method, "stoker.example:8000", path, VERSION_2 | change) is None


def test_a_version_4_signature_covers_the_whole_request(find):
    assert keys.by_authorization(find, "GET", TARGET, VERSION_4, b"") == KEY
    assert keys.by_authorization(find, "GET", TARGET + "s", VERSION_4, b"") is None
    assert keys.by_authorization(find, "GET", TARGET, VERSION_4, b"more") is None
    assert keys.by_authorization(find, "GET", TARGET, {"Authorization": "Basic"}, b"") is None


def test_only_the_whole_token_is_accepted(find):
    assert keys.by_token(find, KEY.token) == KEY
    for token in ("", KEY.id, KEY.token[:-1], KEY.token + "b", KEY.token[:-1] + "é"):
        assert keys.by_token(find, token) is None


def test_a_key_is_good_for_one_purpose_and_resource():
    assert KEY.allows(Purpose.READ, "stack-id", "sérver")
    assert not KEY.allows(Purpose.SIGNAL, "stack-id", "sérver")
    assert not KEY.allows(Purpose.READ, "other", "sérver")
    assert not KEY.allows(Purpose.READ, "stack-id", "other")
    assert KEY.secret not in repr(KEY)
