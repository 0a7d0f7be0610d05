"""Secrets are masked in text however they are quoted, and nothing else is masked."""

import base64
import html
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest

from stoker.model.scrub import is_made_from, scrub

SECRET = "p@ss  w/ord+'\"<é>\\\nsecond line"
UUID = "5b0c1234-aaaa-4bbb-8ccc-0123456789ab"
SPELLINGS = {
    "path": quote,
    "query": quote_plus,
    "URL in a URL": lambda text: quote(quote(text, safe=""), safe=""),
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON in JSON": lambda text: json.dumps(json.dumps(text))[3:-3],
    "Python": lambda text: repr(text)[1:-1],
    "bytes": lambda text: repr(text.encode())[2:-1],
    "HTML": html.escape,
    "shell": lambda text: shlex.quote(text)[1:-1],
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "upper case": str.upper,
    "one line": lambda text: " ".join(text.split()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_secret_is_masked_in_each_spelling(spelling):
    assert scrub(f"bad [{SPELLINGS[spelling](SECRET)}]", {SECRET}) == "bad [******]"


def test_the_start_of_a_secret_is_masked_only_where_it_was_cut_short():
    secret = "http://cloud/v1/signal?key=12345"
    assert scrub("not http://cloud/v1/signal?key=12...", {secret}) == "not ******..."
    assert scrub("http://cloud/v1 is down", {secret}) == "http://cloud/v1 is down"


@pytest.mark.parametrize(
    ("id", "secret", "expected"),
    [
        ("box", "box", True),
        ("box/file", "box", True),
        (f"router:subnet_id={UUID}", UUID, True),
        (UUID, "1234", False),
        (f"http://barbican/v1/secrets/{UUID}", "secrets", False),
    ],
)
def test_an_id_is_secret_only_if_a_whole_part_of_it_is(id, secret, expected):
    assert is_made_from(id, {secret}) == expected
