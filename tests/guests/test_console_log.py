"""The part of a console log that is shown: relevant, bounded, harmless and free of secrets."""

import pytest

from stoker.guests.console_log import excerpt

KEYS = "".join(
    f"<14>Dec 30 cloud-init: 256 SHA256:{'a' * 43} root@web (ECDSA)\n" for _ in range(30)
)


def test_an_early_error_is_shown_and_routine_lines_are_not():
    chatter = "".join(f"step {number}\n[  OK  ] Started a unit.\n" for number in range(100))
    shown = excerpt(f"curl: (7) Failed to connect\n{chatter}{KEYS}\nweb login: ", ())
    assert shown == ["curl: (7) Failed to connect", "...", *(f"step {n}" for n in range(85, 100))]


def test_a_scripts_error_is_found_in_the_agents_log():
    quoted = f'(heat-config) [DEBUG] b"{"input " * 80}\\n[ERROR] Error running script. [3]\\n"\n'
    polls = "dib-run-parts done\n/var/lib/os-collect-config/local-data not found. Skipping\n" * 50
    assert excerpt(quoted + polls, ())[-1] == "[ERROR] Error running script. [3]"


def test_a_huge_log_gives_a_short_excerpt():
    shown = excerpt(f"error {'x' * 20_000}\nfine\n" * 300, ())
    assert 15 < len(shown) <= 32 and max(map(len, shown)) <= 303


@pytest.mark.parametrize("word", ["a:", ":ssh-"])
def test_a_repetitive_line_does_not_hold_up_the_service(word):
    """A pattern that backtracks would take minutes on this line."""
    line = word * (199_000 // len(word)) + " end"
    assert excerpt(f"Set the following 'random' passwords\n{line}", ())[-1].startswith(word)


def test_control_characters_are_removed():
    log = "\x1b[31mred\x1b[0m \x1b]0;title\x07a\u202eb\x9bc\r\n[0;32mgreen[0m\rover\x08"
    assert excerpt(log, ()) == ["red ]0;titleabc", "green", "over"]


@pytest.mark.parametrize(
    "line",
    [
        "+ curl -X PUT 'https://swift/v1/a/signal?temp_url_sig=CANARY&temp_url_expires=1'",
        "GET /v1/?Action=Describe&Signature=CANARY%3D HTTP/1.1",
        "-H 'X-Auth-Token: CANARY'",
        "Authorization: Bearer CANARY",
        "connecting to mysql://app:CANARY@db/shop",
        "export DB_PASSWORD='a CANARY'",
        '{"secret_access_key": "CANARY"}',
        r"{\"admin_password\": \"CANARY\"}",
        "cfn-init --secret-key CANARY",
        "+ curl -u admin:CANARY https://shop/",
        "GET /notify/https%3A%2F%2Fheat%2Fsignal%3FSignature%3DCANARY",
        "Keystone gave gAAAAABCANARYabcdefghijklmnop",
        "-----BEGIN RSA PRIVATE KEY-----\nci: CANARY\n-----END RSA PRIVATE KEY-----",
        "Set the following 'random' passwords\n\nroot:CANARY\nadmin:CANARY",
    ],
)
def test_a_secret_is_recognised_by_its_form(line):
    shown = "\n".join(excerpt(f"before\n{line}\nafter", ()))
    assert "CANARY" not in shown
    assert shown.startswith("before") and shown.endswith("after")


@pytest.mark.parametrize(
    ("secret", "printed"),
    [
        ("CANARY-1234", "x" * 295 + "CANARY-1234"),
        ("CANARY-1234", "CANARY\x1b[0m-1234"),
        ("CANARY-ü", "CANARY-\ufffd\ufffd"),
        ("CANARY-one\nCANARY-two", "init[1]: CANARY-one\r\ninit[1]: CANARY-two"),
    ],
)
def test_a_known_secret_is_masked_however_the_console_prints_it(secret, printed):
    assert "CANAR" not in "".join(excerpt(f"said {printed}"[-306:], [secret]))
