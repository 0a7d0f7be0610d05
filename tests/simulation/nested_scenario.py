"""Small changes to a tree of nested stacks, most of which a plan and its run may skip.

The harness compares each such plan with a full plan. Here, a full plan after each successful run
shows that the run skipped nothing that needed a change.
"""

from contextlib import suppress
from unittest.mock import patch

from stoker.engine.skipping import Skippable
from stoker.stacks import StokerError
from tests.simulation.nested_design import NestedDesign
from tests.support.crashes import CrashInjector, Killed

_STEPS = [
    *["change"] * 8,
    *["repeat", "replace", "only", "kill", "rollback", "rename", "delete", "forget", "swap"],
]


class NestedScenario:
    def __init__(self, world, random, trace, traits):
        self.world, self.random, self.trace = world, random, trace
        self.design = NestedDesign.draw(random)

    def run(self):
        self.repeat()
        for _ in range(self.random.randint(3, 6)):
            step = self.random.choice(_STEPS)
            self.trace(step)
            getattr(self, step)()
        self.design = NestedDesign(self.design.choices | {"fails": False})
        self.repeat()

    def change(self):
        self.design = self.design.mutated(self.random)
        self.repeat()

    def repeat(self, **options):
        self.trace(f"    {self.design.choices} {options}")
        source = self.design.source()
        outcome = self.world.try_up(source, allow_data_loss=True, **options)
        assert outcome.ok != self.design.choices["fails"], (outcome.reason, outcome.failures)
        if outcome.ok:
            with patch.object(Skippable, "includes", return_value=False):
                plan = self.world.plan(source)
            # After a kill, a plan also undoes the differences that a late write may have made. The
            # run itself can put a port in doubt, by deleting an unconfirmed port on its network.
            changes = [c for c in plan.changes if c.note != "the cloud differs from the stack"]
            if len(changes) < len(plan.changes) and self.design.choices["rolling"]:
                # Such a repair is a rolling update, which adds a member for its duration.
                extra_member = f"middle/members/{self.design.choices['count']}"
                changes = [c for c in changes if not c.resource.startswith(extra_member)]
            assert not (changes or plan.outputs), (changes, plan.outputs)

    def replace(self):
        if paths := self._paths("label", "port", "token"):
            self.repeat(replace=[self.random.choice(paths)])

    def only(self):
        self.design = self.design.mutated(self.random)
        only = [self.random.choice(["side", "middle", "reader"])]
        self.world.try_up(self.design.source(), only=only, allow_data_loss=True)

    def kill(self):
        self.design = self.design.mutated(self.random)
        up = self.world.up_coroutine(self.design.source(), allow_data_loss=True)
        try:
            injector = CrashInjector(self.world.sandbox)
            self.world.run(injector.run(up, kill_at=self.random.randint(1, 30)))
        except Killed:
            self.world.restart()

    def rollback(self):
        with suppress(StokerError):  # There may be nothing to roll back.
            self.world.rollback(allow_data_loss=True)

    def rename(self):
        self._change_port_by_hand("PUT", {"port": {"name": "by-hand"}})

    def delete(self):
        self._change_port_by_hand("DELETE")

    def forget(self):
        if paths := self._paths("label", "token"):
            self.world.stacks.state.forget(self.world.name, self.random.choice(paths))

    def swap(self):
        """Two resources change places, so every path is still in use."""
        if len(paths := self._paths("label")) > 1:
            first, second = self.random.sample(paths, 2)
            for old, new in ((first, "aside"), (second, first), ("aside", second)):
                self.world.stacks.state.move(self.world.name, old, new)

    def _change_port_by_hand(self, method, body=None):
        sandbox = self.world.sandbox
        ports = sandbox.call("network", "GET", "/v2.0/ports")["ports"]
        if ids := [port["id"] for port in ports if not port["device_owner"]]:
            sandbox.call("network", method, f"/v2.0/ports/{self.random.choice(ids)}", body)

    def _paths(self, *names):
        created = (path for path, id in self.world.ids().items() if id)
        return sorted(path for path in created if path.rpartition("/")[2] in names)
