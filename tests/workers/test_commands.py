"""What `serve --temporal` and `worker` refuse before they reach Temporal."""

import subprocess
import sys

import pytest

_WITHOUT_TEMPORAL = (
    "import sys; sys.modules['temporalio'] = None; import stoker.cli as c; sys.exit(c.main())"
)
_ADDRESS = "--temporal=temporal.invalid:7233"


def stoker(*words, program=("-m", "stoker")):
    ended = subprocess.run([sys.executable, *program, *words], capture_output=True, text=True)
    return ended.returncode, " ".join(ended.stderr.split())


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_without_the_extra_it_says_what_to_install(command):
    status, said = stoker(command, _ADDRESS, program=("-c", _WITHOUT_TEMPORAL))
    assert (status, "pip install 'stoker[temporal]'" in said) == (1, True)


def test_sqlite_is_refused(monkeypatch):
    pytest.importorskip("temporalio", reason="needs the extra: install stoker[temporal]")
    account = {"AUTH_URL": "http://cloud.invalid", "USERNAME": "a", "PASSWORD": "b"}
    for name, value in (account | {"PROJECT_ID": "c", "USER_DOMAIN_ID": "d"}).items():
        monkeypatch.setenv(f"OS_{name}", value)
    status, said = stoker("worker", _ADDRESS)
    assert (status, "Set STOKER_STATE to a PostgreSQL or MariaDB URL" in said) == (1, True)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["worker", "--temporal=7233"], "not HOST:PORT"),
        (["worker", _ADDRESS, "--temporal-key=key.pem"], "needs --temporal-cert"),
        (["serve", "--temporal-queue=other"], "--temporal-queue needs --temporal"),
        (["serve", f"--temporal-api-key-file={__file__}"], "--temporal-api-key-file needs"),
        (["serve", "--sandbox", _ADDRESS], "stoker sandbox serve"),
    ],
)
def test_wrong_usage(words, complaint):
    status, said = stoker(*words)
    assert (status, complaint in said) == (2, True)
