"""Prompts, one-time codes and the token cache."""

import asyncio
import json
import stat
import sys
from email.utils import formatdate

import pytest
import yaml

from stoker.cloud import connect
from stoker.model import errors
from stoker.model.clock import run_virtual
from tests.cloud.scripted import AUTH, ScriptedTransport

MULTIFACTOR = {"auth_type": "v3multifactor", "auth_methods": ["v3password", "v3totp"]}
ISSUED_AT = 1577836800
REFUSED = (401, {"error": {"message": "The request you have made requires authentication."}})
RECEIPT = (401, {"required_auth_methods": [["password", "totp"]]}, {"Openstack-Auth-Receipt": "r"})


class TwoFactorCloud(ScriptedTransport):
    """Needs a passcode, and accepts each only once."""

    def __init__(self):
        super().__init__(self._answer)
        self.keystone = self._sign_in
        self.passcodes, self.valid, self.token_age = [], set(), 0

    def _sign_in(self, request):
        totp = json.loads(request.body)["auth"]["identity"].get("totp")
        if not totp:
            return RECEIPT
        self.passcodes.append(passcode := totp["user"]["passcode"])
        if self.passcodes.count(passcode) > 1:
            return REFUSED
        self.valid.add(f"token-{passcode}")
        return 201, self.token, {"X-Subject-Token": f"token-{passcode}"}

    def _answer(self, request):
        if (token := request.headers["x-auth-token"]) not in self.valid:
            return REFUSED
        date = formatdate(ISSUED_AT + self.token_age, usegmt=True)
        return 200, self.token, {"X-Subject-Token": token, "Date": date}

    def command(self, name="it"):
        async def main():
            async with await connect(name, transport=self) as cloud:
                return await cloud.token()

        return run_virtual(main())


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def write(entry=MULTIFACTOR, auth=AUTH, **sections):
        path = tmp_path / "clouds.yaml"
        path.write_text(yaml.safe_dump({"clouds": {"it": {**entry, "auth": auth}}, **sections}))
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(path))

    write()
    return write


@pytest.fixture
def terminal(monkeypatch):
    """The questions asked. Each is answered with its own number."""
    questions = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda q: questions.append(q) or str(len(questions)))
    return questions


@pytest.fixture
def cached(tmp_path):
    return lambda: list(tmp_path.glob("cache/stoker/tokens/*"))


@pytest.mark.parametrize("entry", [MULTIFACTOR, {}])
def test_one_passcode_serves_several_commands(configure, terminal, cached, entry):
    configure(entry, {key: value for key, value in AUTH.items() if key != "password"})
    cloud = TwoFactorCloud()
    assert [cloud.command() for _ in range(3)] == ["token-2"] * 3
    assert terminal == ["Password for u on it: ", "TOTP passcode for u on it: "]
    [file] = cached()
    assert file.read_text() == "token-2"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, file)] == [0o700, 0o600]


@pytest.mark.parametrize("entry", [MULTIFACTOR, {}])
def test_without_a_terminal_the_passcode_comes_from_a_variable(configure, monkeypatch, entry):
    configure(entry)
    cloud = TwoFactorCloud()
    with pytest.raises(errors.AuthenticationFailed, match="no passcode") as caught:
        cloud.command()
    assert "OS_PASSCODE" in caught.value.hint
    monkeypatch.setenv("OS_PASSCODE", "012345")
    assert cloud.command() == cloud.command() == "token-012345"
    assert cloud.passcodes == ["012345"]


def test_a_request_for_another_factor_names_it(configure):
    configure({})
    cloud = TwoFactorCloud()
    cloud.keystone = (401, {"required_auth_methods": [["password", "mapped"]]}, RECEIPT[2])
    with pytest.raises(errors.AuthenticationFailed, match="password and mapped") as caught:
        cloud.command()
    assert "v3multifactor" in caught.value.hint


@pytest.mark.parametrize("change", ["project_name", "username", "auth_url"])
def test_a_token_serves_only_its_own_cloud_user_and_project(configure, terminal, change):
    cloud = TwoFactorCloud()
    cloud.command()
    configure(auth=AUTH | {change: AUTH[change] + "2"})
    assert cloud.command() == "token-2"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cloud, file: cloud.valid.clear(),
        lambda cloud, file: setattr(cloud, "token_age", 3000),
        lambda cloud, file: file.chmod(0o644),
        lambda cloud, file: file.parent.chmod(0o777),
        lambda cloud, file: file.write_bytes(b"\xff\n"),
    ],
    ids=["revoked", "nearly expired", "readable file", "shared folder", "damaged"],
)
def test_an_unusable_cached_token_is_replaced(configure, terminal, cached, spoil):
    cloud = TwoFactorCloud()
    cloud.command()
    spoil(cloud, *cached())
    assert cloud.command() == "token-2"
    cloud.token_age = 0
    assert cloud.command() == "token-2"


def test_a_nearly_expired_token_is_used_if_nobody_can_be_asked(configure, terminal, monkeypatch):
    cloud = TwoFactorCloud()
    cloud.command()
    cloud.token_age = 3000
    monkeypatch.setattr(sys.stdin, "isatty", lambda: False)
    assert cloud.command() == "token-1"


def test_a_cache_that_cannot_be_written_does_not_stop_the_command(configure, terminal, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert TwoFactorCloud().command() == "token-1"


def test_clouds_yaml_turns_the_cache_off(configure, terminal, cached):
    configure(cache={"auth": False})
    TwoFactorCloud().command()
    assert not cached()


@pytest.mark.parametrize(("sections", "files"), [({}, 0), ({"cache": {"auth": True}}, 1)])
def test_a_passwords_token_is_cached_only_on_request(configure, cached, sections, files):
    configure({}, **sections)
    run_virtual(connect("it", transport=ScriptedTransport()))
    assert len(cached()) == files


@pytest.mark.parametrize("entry", [MULTIFACTOR, {}])
@pytest.mark.parametrize("from_cache", [False, True])
def test_a_run_uses_its_token_to_the_end_and_never_repeats_a_passcode(
    configure, monkeypatch, entry, from_cache
):
    configure(entry)
    monkeypatch.setenv("OS_PASSCODE", "1")
    cloud = TwoFactorCloud()
    if from_cache:
        cloud.command()

    async def main():
        async with await connect("it", transport=cloud) as connection:
            await asyncio.sleep(3550)
            await connection.request("network", "GET", "/ports")
            cloud.valid.clear()
            with pytest.raises(errors.AuthenticationFailed, match="sign in again"):
                await connection.request("network", "GET", "/ports")

    run_virtual(main())
    assert cloud.passcodes == ["1"]


def test_a_run_takes_the_token_of_a_later_command(configure, terminal):
    cloud = TwoFactorCloud()

    async def main():
        async with await connect("it", transport=cloud) as running:
            cloud.valid.clear()
            await connect("it", transport=cloud)
            await running.request("network", "GET", "/ports")
            return await running.token()

    assert run_virtual(main()) == "token-2"
