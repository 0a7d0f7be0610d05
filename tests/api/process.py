"""`stoker serve` in a process of its own."""

import json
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
