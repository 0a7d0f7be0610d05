"""Runs one case on the sandbox or the lab, with checks after every step."""

import json
import re
import shutil
from contextlib import contextmanager

from stoker.cloud import connect, http_transport
from stoker.stacks import Stacks
from tests.support.traits import assume_traits
from tests.support.world import World, hot, unique_name


class Recorder:
    """A transport that remembers the writes that pass through it, and their answers."""

    def __init__(self, inner):
        self.inner = inner
        self.writes = []
        self.loses_creations = False
        self.replies = None
        """If this is a list, the JSON reply to each GET is added to it."""

    async def send(self, method, url, headers, body):
        status, reply_headers, reply = await self.inner.send(method, url, headers, body)
        if self.replies is not None and method == "GET" and reply.startswith(b"{"):
            self.replies.append(reply)
        if method not in ("GET", "HEAD") and not url.endswith("/auth/tokens"):
            self.writes.append((method, url, status, reply[:300] if status >= 400 else b""))
            if self.loses_creations and method == "POST" and status == 201:
                raise ConnectionResetError("the reply was lost on purpose")
        return status, reply_headers, reply

    @property
    def refused(self):
        return [write for write in self.writes if write[2] >= 400]


class CaseRunner:
    """With `folder`, the state is a file there.

    With `lab`, a clouds.yaml entry, the cloud is real.
    """

    def __init__(self, case, *, folder=None, lab=None, traits=()):
        self.case, self.folder = case, folder
        self.world = World(cloud=lab, name=unique_name() if lab else "trial")
        self.sandbox = self.world.sandbox
        assume_traits(self.sandbox, traits)
        if self.sandbox and case.prepare:
            case.prepare(self.sandbox)
        self.wire = Recorder(self.sandbox or http_transport())
        account = lab or self.sandbox.credentials(case.user)
        self.cloud = self.world.run(connect(account, transport=self.wire))
        self._open()

    def close(self):
        try:
            if not self.sandbox and self.world.stacks.list():
                self.world.down()
        finally:
            self.world.run(self.cloud.close())
            if not self.sandbox:
                self.world.run(self.wire.inner.close())
            self.world.close()

    def template(self, patches, attributes=()):
        outputs = {name: {"get_attr": _path(name)} for name in attributes}
        text = json.dumps(hot(self.case.resources(*patches), outputs), indent=1)
        return text.replace("UNIQUE", self.world.name)

    def up(self, *patches, outputs=(), **options):
        template = self.template(patches, outputs)
        self.world.up(template, files=self.case.files, allow_data_loss=True, **options)
        self.patches = patches

    def read(self, attributes):
        """Apply the same resources with these outputs, which has to write nothing."""
        template = self.template(self.patches, attributes)
        assert self.world.changes(template, files=self.case.files) == {}
        sent = len(self.wire.writes)
        outputs = self.world.up(template, files=self.case.files)
        assert self.wire.writes[sent:] == []
        assert outputs.keys() == set(attributes), self.world.stacks.output_details(self.world.name)
        return outputs

    def verify(self, expect=None):
        """Check that the stack has no changes or drift, and has the expected attributes."""
        assert self.world.drift() == []
        for name, actual in self.read(expect or {}).items():
            wanted = expect[name]
            if isinstance(wanted, str):
                wanted = wanted.replace("UNIQUE", self.world.name)
            assert wanted(actual) if callable(wanted) else actual == wanted, (name, actual)

    def change(self, change):
        """Apply one change to the full stack."""
        for name, url in self.read(change.signals).items() if change.signals else ():
            body = json.dumps(change.signals[name]).encode()
            assert self.world.run(self.wire.inner.send("PUT", url, {}, body))[0] == 201
        before, kept = self.world.ids(), self.read(change.keeps) if change.keeps else {}
        self.up(self.case.full, change.patch, outputs=[*kept, *change.expect])
        after = self.world.ids()
        replaced = {path for path in before.keys() & after.keys() if before[path] != after[path]}
        assert replaced == set(change.replaces.split())
        self.verify({**kept, **change.expect})

    def change_from_outside(self):
        """Check that every outside change is reported as drift, and repair it."""
        ids = self.world.ids()
        for each in self.case.outside_changes:
            request = re.sub(r"<([\w/]+)>", lambda m: ids[m[1]], json.dumps([each.path, each.body]))
            path, body = json.loads(request)
            options = {"json": body, "microversion": each.microversion}
            self.world.run(self.cloud.request(each.service, each.method, path, **options))
        noticed = {each.resource for each in self.world.drift()}
        assert noticed == {each.noticed for each in self.case.outside_changes}
        self.up(*self.patches, outputs=self.case.expect, repair=True)

    @contextmanager
    def discarding_state(self):
        """Changes made in this block reach the cloud, but are not kept in the state."""
        self.world.run(self.world.stacks.close())
        shutil.copytree(self.folder / "state", self.folder / "copy")
        self._open()
        yield
        self.world.run(self.world.stacks.close())
        shutil.rmtree(self.folder / "state")
        shutil.move(self.folder / "copy", self.folder / "state")
        self._open()

    def down(self):
        self.world.down()
        if self.sandbox:
            assert self.leftovers() == {}

    def foreseen_blockers(self):
        async def foresee():
            async with self.world.stacks.prepare_down(self.world.name, foresee=True) as pending:
                return pending.plan.blockers

        return self.world.run(foresee())

    def leftovers(self):
        found = self.sandbox.inventory()
        # Neutron makes a project's default group when it is first needed, and keeps it.
        defaults = {e["id"] for e in found.get("security_group", ()) if e["name"] == "default"}
        kept = {
            kind: [row for row in rows if not defaults & {row["id"], row.get("security_group_id")}]
            for kind, rows in found.items()
        }
        return {kind: rows for kind, rows in kept.items() if rows}

    def _open(self):
        state = self.world.store
        if self.folder:
            (self.folder / "state").mkdir(exist_ok=True)
            state = f"sqlite:///{self.folder}/state/stoker.db"
        self.world.stacks = Stacks(state, cloud=self.cloud)


def _path(name):
    return [int(step) if step.isdecimal() else step for step in name.split(".")]
