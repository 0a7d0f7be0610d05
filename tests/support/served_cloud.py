"""A sandbox on a loopback port, which a command reaches through clouds.yaml like a real cloud."""

import asyncio
import json
import threading
from concurrent.futures import Future

import pytest

from stoker.sandbox import Sandbox, server


@pytest.fixture
def served_cloud(tmp_path, monkeypatch):
    """The cloud `team` is the default. `other` is another project."""
    sandbox, started, stopping = Sandbox(seed=1), Future(), Future()

    async def serve():
        async with server.serve(sandbox):
            started.set_result(None)
            await asyncio.wrap_future(stopping)

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    started.result(60)
    clouds = {"team": sandbox.credentials(), "other": sandbox.credentials("lab-alt")}
    (tmp_path / "served.yaml").write_text(json.dumps({"clouds": clouds}))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "served.yaml"))
    monkeypatch.setenv("OS_CLOUD", "team")
    yield sandbox
    stopping.set_result(None)
    thread.join()
    sandbox.close()
