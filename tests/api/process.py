"""`stoker serve` in a process of its own."""

import json
import os
import subprocess
import sys
import uuid

from tests.api.service import eventually


class Process(subprocess.Popen):
    def __init__(self, folder, *options, env=None, module="stoker"):
        self.log = folder / f"serve-{uuid.uuid4().hex}.log"
        with self.log.open("w") as log:
            command = [sys.executable, "-m", module, "serve", *options]
            super().__init__(command, stdout=subprocess.PIPE, stderr=log, text=True, env=env)
        eventually(lambda: self.poll() is not None or '"listening"' in self.log.read_text())
        assert self.poll() is None, self.log.read_text()
        self.urls = next(each["urls"] for each in self.lines() if "urls" in each)

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


def environment(folder):
    """For a process that keeps its state and files in `folder`, and knows no cloud."""
    return {name: value for name, value in os.environ.items() if not name.startswith("OS_")} | {
        "STOKER_STATE": f"sqlite:///{folder}/state.db",
        "XDG_CONFIG_HOME": str(folder),
        "XDG_DATA_HOME": str(folder),
    }


def lab_environment(folder, clouds_file):
    account = {"OS_CLOUD": "lab-admin", "OS_INTERFACE": "internal"}
    return environment(folder) | account | {"OS_CLIENT_CONFIG_FILE": str(clouds_file)}
