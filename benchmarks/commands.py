"""Stoker's command line and OpenTofu's, each timed as a whole command."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import lab, tofu, workloads
from benchmarks.meter import Cost, PeakMemory

_CACHE = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
_TOFU_HOME = _CACHE / "stoker-tofu"
_TOFU_PACKAGES = ["opentofu=1.11.5", "terraform-provider-openstack=1.31.0"]


def _measure(command, folder, **env):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("OS_", "STOKER_"))}
    with (folder / "log").open("w") as log:
        started = time.monotonic()
        process = subprocess.Popen(command, cwd=folder, env=inherited | env, stdout=log, stderr=log)
        with PeakMemory([process.pid]) as memory:
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.monotonic() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, memory.mib)


def _counting_requests(on_lab, measure):
    requests = lab.RequestCounter() if on_lab else None
    cost = measure()
    cost.requests = requests and requests.count()
    return cost


def time_python(folder, *arguments):
    """Time the Python interpreter, with Stoker's state in the folder."""
    state = {"STOKER_STATE": f"sqlite:///{folder}/state.db", "STOKER_KEY_FILE": f"{folder}/key"}
    return _measure([sys.executable, *arguments], folder, **state)


class StokerCommand:
    """Without `auth` it signs in to the sandbox, for workloads that need no cloud."""

    name = "Stoker"

    def __init__(self, scratch, auth=None):
        self._scratch, self._auth = scratch, auth

    def prepare(self, workload):
        self._folder = Path(tempfile.mkdtemp(dir=self._scratch))
        self._state = self._folder / "state.db"
        for name, text in workloads.build(workload).items():
            (self._folder / name).write_text(text)
        if self._auth:
            clouds = {"clouds": {"bench": {"auth": self._auth}}}
            (self._folder / "clouds.yaml").write_text(json.dumps(clouds))
        self._run("list")  # Creates the database, like `tofu init`.

    def up(self, revision):
        return self._step("up", "bench", "-t", "main.yaml", "-P", f"revision={revision}", "--yes")

    def down(self):
        return self._step("down", "bench", "--yes")

    def _step(self, *arguments):
        before = self._rows()
        cost = _counting_requests(self._auth, lambda: self._run(*arguments))
        after = self._rows()
        cost.rows = sum(before.get(key) != after.get(key) for key in before.keys() | after.keys())
        return cost

    def _run(self, *arguments):
        cloud = "--os-cloud=bench" if self._auth else "--sandbox"
        return time_python(self._folder, "-m", "stoker", *arguments, cloud)

    def _rows(self):
        """Hash every row. Each write uses a new nonce, so an identical rewrite also shows."""
        with closing(sqlite3.connect(self._state)) as state:
            tables = state.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return {
                (table, row[0]): hash(row)
                for (table,) in tables
                if not table.startswith("sqlite_")
                for row in state.execute(f"SELECT rowid, * FROM {table}")
            }


def install_tofu():
    """Returns the folder that has `bin/tofu` and `plugins`."""
    if not (_TOFU_HOME / "bin/tofu").exists():
        if not shutil.which("micromamba"):
            sys.exit("OpenTofu is fetched with micromamba. Put that on PATH.")
        create = ["micromamba", "create", "-qy", "-p", _TOFU_HOME, "-c", "conda-forge"]
        subprocess.run([*create, *_TOFU_PACKAGES], check=True, stdout=sys.stderr)
    return _TOFU_HOME


class Tofu:
    name = "OpenTofu"

    def __init__(self, scratch, auth=None):
        self._scratch, self._auth = scratch, auth
        install_tofu()

    def prepare(self, workload):
        self._folder = Path(tempfile.mkdtemp(dir=self._scratch))
        configuration = tofu.build(workload, self._auth)
        (self._folder / "main.tf.json").write_text(json.dumps(configuration, indent=1))
        self._run("init", f"-plugin-dir={_TOFU_HOME}/plugins")

    def up(self, revision):
        return self._step("apply", f"-var=revision={revision}")

    def down(self):
        return self._step("destroy")

    def _step(self, *arguments):
        return _counting_requests(self._auth, lambda: self._run(*arguments, "-auto-approve"))

    def _run(self, *arguments):
        command = [_TOFU_HOME / "bin/tofu", *arguments, "-no-color", "-input=false"]
        return _measure(command, self._folder)
