"""`stoker serve --sandbox`, for clients that find it through the sandbox's catalog."""

from dataclasses import dataclass

import pytest
import yaml

from tests.api.process import Process, environment
from tests.api.service import Client, eventually, send, sign_in_body
from tests.conftest import LAB_HOME


@dataclass
class Cloud:
    url: str
    accounts: dict
    environment: dict

    def sign_in(self, account="sandbox"):
        auth = self.accounts[account]["auth"]
        reply = send("POST", f"{auth['auth_url']}/auth/tokens", sign_in_body(auth))
        return reply.headers["X-Subject-Token"], reply.json["token"]

    def client(self):
        return Client(self.url, *self.sign_in())


@pytest.fixture
def cloud(tmp_path):
    env, clouds_file = environment(tmp_path), tmp_path / "stoker/sandbox-clouds.yaml"
    with Process(tmp_path, "--sandbox", "--listen=127.0.0.1:0", env=env) as process:
        try:
            accounts = eventually(
                lambda: clouds_file.exists() and yaml.safe_load(clouds_file.read_text())
            )["clouds"]
            env |= {"OS_CLIENT_CONFIG_FILE": str(clouds_file), "OS_CLOUD": "sandbox"}
            yield Cloud(process.urls[0], accounts, env)
        finally:
            process.terminate()
    assert not [line for line in process.lines() if line["level"] == "error"]


@pytest.fixture
def python(request):
    """The interpreter of the client that the test's module is named after."""
    path = LAB_HOME / "clients" / request.path.stem.removeprefix("test_") / "bin/python"
    if not path.exists():
        pytest.skip("needs the client: run `tools/lab/clients`")
    return path
