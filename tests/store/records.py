"""Short ways to make records and to write them."""

import subprocess
import sys
from contextlib import contextmanager

from stoker.model.instance import Action, Instance, Status
from stoker.model.stack import Event, Stack
from stoker.model.stack_writer import JournalEntry

STACK = Stack("id", "web", "project", "region")
WEB = ("project", "region", "web")


def instance(path, uid=None, **fields):
    return Instance(uid or path, path, "OS::Heat::None", "OS::Heat::None", **fields)


def event(path="", time=1.0, **fields):
    return Event(time, path, Action.CREATE, Status.COMPLETE, **fields)


def write(store, stack=STACK, **parts):
    with store.lock(stack.project_id, stack.region, stack.name) as writer:
        writer.commit(JournalEntry(stack, stack_changed=True, **parts))


@contextmanager
def another_process(code, *arguments):
    """Runs code in a subprocess that has imported `Store` and this module, connected by pipes."""
    prelude = "from stoker.store import Store; from tests.store.records import *\n"
    command = [sys.executable, "-c", prelude + code, *arguments]
    root = __file__.rsplit("/", 3)[0]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=root, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()
