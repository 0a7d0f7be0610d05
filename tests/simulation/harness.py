"""One seed's story: operations under faults, the invariants after each, and a calm ending."""

import asyncio
import random
from unittest.mock import patch

from stoker.stacks import Observer, StokerError
from tests.simulation import oracle
from tests.simulation.designs import Design
from tests.support.crashes import Executioner, Killed
from tests.support.world import World

_STEPS = ["up"] * 6 + ["retry", "retry", "rollback", "down"]
_ENDINGS = ["finish"] * 3 + ["kill"] * 2 + ["cancel"]


def simulate(seed, say=lambda line: None):
    """Raises AssertionError if a promise is broken. Returns the requests that were sent."""
    random.seed(seed)  # The jitter of retries.
    with patch("os.urandom", random.Random(f"ids/{seed}").randbytes):
        world = World(seed=seed)
        try:
            _Story(world, random.Random(seed), say).tell()
            return [(each.time, each.method, each.path) for each in world.sandbox.requests]
        finally:
            world.close()


class _Story(Observer):
    def __init__(self, world, random, say):
        self.world, self.sandbox, self.random, self.say = world, world.sandbox, random, say
        self.executioner = Executioner(self.sandbox)
        self.design = Design.draw(random)
        self.touched = set()
        self.plan = None
        _add_bystanders(self.sandbox)
        self.bystanders = oracle.survey(self.sandbox)

    def event(self, event):
        self.say(f"    {event.time % 1e5:9.2f} {event.path} {event.state} {event.reason}")
        if event.path and not event.type.endswith((".yaml", "ResourceGroup")):
            self.touched.add(event.path)

    def retrying(self, path, why):
        self.say(f"              {path} retries: {why}")

    def tell(self):
        random = self.random
        rate = random.choice([0, 0.02, 0.05, 0.15])
        self.is_calm = not rate
        self.sandbox.faults.schedule(rate)
        for number in range(random.randint(2, 4)):
            step = random.choice(_STEPS) if number else "retry"
            if step == "up":
                self.design = self.design.mutated(random)
            self.operate(step, random.choice(_ENDINGS))
            self.world.sleep(random.choice([0, 0, 5, 100]))
        self.sandbox.faults.stop()
        self.sandbox.land_late_requests()
        self.world.sleep(10)
        _reset_undeletable_volumes(self.sandbox)
        ending = random.choice(["retry", "retry", "down"])
        outcome = self.operate(ending, "finish", must_succeed=True)
        if ending == "down":
            oracle.assert_empty(self.sandbox, self.bystanders)
            return
        assert outcome.ok
        oracle.assert_matches(self.sandbox, self.bystanders, self.design, self.world.ids())
        assert self.world.changes(self.design.source()) == {}

    def operate(self, step, ending, *, must_succeed=False):
        world, sandbox = self.world, self.sandbox
        self.say(f"{step}, {ending}: {self.design if step in ('up', 'retry') else ''}")
        before, first_request = self._complete_objects(), len(sandbox.requests)
        self.touched, self.plan, outcome = set(), None, None
        kill_at = self.random.randint(1, 200) if ending == "kill" else None
        cancel_after = self.random.random() * 0.5 if ending == "cancel" else None
        try:
            running = self.executioner.run(self._operation(step, cancel_after), kill_at=kill_at)
            outcome = world.run(running)
        except Killed:
            self.say("    killed")
            world.restart()
        except StokerError as error:
            self.say(f"    refused: {error}")
            nothing_to_do = step in ("down", "rollback") and self.plan is None
            assert nothing_to_do or not (must_succeed or self.is_calm), error
        requests = sandbox.requests[first_request:]
        for each in requests:
            self.say(_told(each))
        self.is_calm &= ending == "finish"
        if outcome and (must_succeed or self.is_calm):
            assert outcome.ok, outcome.failures
        if self.is_calm:
            assert not sandbox.requests.refused_writes, sandbox.requests.refused_writes
        for failure in outcome.failures if outcome else ():
            assert "a bug in Stoker" not in failure.message, failure
        self._assert_bystanders_untouched(requests)
        self._assert_within_plan(before, requests)
        return outcome

    async def _operation(self, step, cancel_after):
        stacks, name = self.world.stacks, self.world.name
        if step == "down":
            preparing = stacks.prepare_down(name)
        elif step == "rollback":
            preparing = stacks.prepare_rollback(name)
        else:
            preparing = stacks.prepare_up(name, self.design.source())
        async with preparing as pending:
            self.plan, stop = pending.plan, asyncio.Event()
            self.say(
                f"    plan: {[(c.resource, c.action, c.replacement) for c in self.plan.changes]}"
            )
            if cancel_after is not None:
                asyncio.get_running_loop().call_later(cancel_after, stop.set)
            return await pending.apply(allow_data_loss=True, observer=self, stop=stop)

    def _complete_objects(self):
        if not self.world.stacks.list():
            return {}
        resources = self.world.stacks.resources(self.world.name, nested=True)
        complete = [each for each in resources if each.resource_status.endswith("E_COMPLETE")]
        return {each.path: each for each in complete}

    def _assert_bystanders_untouched(self, requests):
        theirs = {id for objects in self.bystanders.values() for id in objects}
        for each in requests:
            assert not (each.is_write and theirs & {*each.path.split("/")}), f"touched: {each}"

    def _assert_within_plan(self, before, requests):
        changes = self.plan.changes if self.plan else []
        planned = {each.resource for each in changes}
        assert self.touched <= planned, f"not planned: {self.touched - planned}"
        doomed = {each.resource for each in changes if each.action in ("replace", "delete")}
        wiped = doomed | {each.resource for each in changes if each.rebuild}
        made = {each.resource for each in changes if each.action == "create"}
        owners = {
            resource.physical_resource_id: path
            for path, resource in before.items()
            if not resource.resource_type.endswith(("Attachment", "Association", ".yaml"))
            and path not in made
        }
        for each in requests:
            # A path with more parts is about something attached to the object.
            id, *rest = each.path.split("/")[3:] or [None]
            if (path := owners.get(id)) and each.method == "DELETE" and not rest:
                assert path in doomed, f"{path} was deleted outside the plan"
            if path and b'"rebuild"' in each.body:
                assert path in wiped, f"{path} was rebuilt outside the plan"


def _told(request):
    result = f"{request.status} {request.fault or ''} {request.refusal[:200].decode()}"
    asked = f"{request.method} {request.path} {request.body[:200].decode()}"
    return f"      {request.time % 1e5:9.2f} {asked} -> {result}"


def _reset_undeletable_volumes(sandbox):
    """Cinder lets only an administrator do this, so Stoker can only name the command."""
    for volume in oracle.survey(sandbox)["volumes"].values():
        if volume["status"] == "error_deleting":
            path = f"/v3/volumes/{volume['id']}/action"
            body = {"os-reset_status": {"status": "available"}}
            sandbox.call("block-storage", "POST", path, body, cloud="lab-admin")


def _add_bystanders(sandbox):
    """They bear the names that the designs use."""
    sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "shared"}})
    sandbox.call("block-storage", "POST", "/v3/volumes", {"volume": {"name": "data", "size": 1}})
