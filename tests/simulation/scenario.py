"""One stack's scenario: operations under faults, each one checked, then one without faults.

Tests list the seeds that have found bugs, so a change to the random draws changes those tests.
"""

from stoker.stacks import StokerError
from tests.simulation import oracle
from tests.simulation.designs import Design
from tests.simulation.drivers import Interruption, PythonDriver
from tests.support.crashes import Killed

_STEPS = ["up"] * 6 + ["retry", "retry", "rollback", "down"]
ENDINGS = ["finish"] * 3 + ["kill"] * 2 + ["cancel"]
_HOLD_DATA = ("OS::Nova::Server", "OS::Cinder::Volume")


class Scenario:
    design_type = Design

    def __init__(self, world, random, trace, traits):
        self.world, self.sandbox, self.random, self.trace = world, world.sandbox, random, trace
        self.driver = PythonDriver(world, trace)
        self.design = self.design_type.draw(random, traits)
        self.expects_success = True
        """Nothing has gone wrong yet, so every operation must succeed."""
        _add_bystanders(self.sandbox)
        self.bystanders = oracle.inventory(self.sandbox)

    def run(self):
        random = self.random
        rate = random.choice([0, 0.02, 0.05, 0.15])
        self.expects_success = not rate
        self.sandbox.faults.schedule(rate)
        for number in range(random.randint(2, 4)):
            step = random.choice(_STEPS) if number else "retry"
            if step == "up":
                self.design = self.design.mutated(random)
            self.operate(step, random.choice(ENDINGS))
            self.world.sleep(random.choice([0, 0, 5, 100]))
        self.stop_faults()
        self.end_with(random.choice(["retry", "retry", "down"]))

    def stop_faults(self):
        self.sandbox.faults.stop()
        self.sandbox.land_late_requests()
        self.world.sleep(10)
        _reset_undeletable_volumes(self.sandbox)

    def end_with(self, step):
        outcome = self.operate(step, "finish", must_succeed=True)
        oracle.assert_marks(self.sandbox, stacks=0 if step == "down" else 1)
        if step == "down":
            oracle.assert_empty(self.sandbox, self.bystanders)
            return
        assert outcome.ok
        self.assert_matches_design()
        assert self.world.changes(self.design.source()) == {}

    def assert_matches_design(self):
        oracle.assert_matches(self.sandbox, self.bystanders, self.design, self.world.ids())

    def interruption(self, ending):
        kill_at = self.random.randint(1, 200) if ending == "kill" else None
        return Interruption(kill_at, self.random.random() * 0.5 if ending == "cancel" else None)

    def operate(self, step, ending, *, must_succeed=False):
        sandbox = self.sandbox
        self.trace(f"{step}, {ending}: {self.design if step in ('up', 'retry') else ''}")
        before, first_request = self.complete_objects(), len(sandbox.requests)
        outcome = refusal = None
        try:
            outcome = self.driver.perform(step, self.design.source(), self.interruption(ending))
            self.trace(f"    {outcome}")
        except Killed:
            self.trace("    killed")
        except StokerError as error:
            self.trace(f"    refused: {error}")
            refusal = error
        requests = sandbox.requests[first_request:]
        for request in requests:
            self.trace(_format_request(request))
        if not self.may_be_refused(step, refusal, outcome, requests):
            assert not (refusal and (must_succeed or self.expects_success)), refusal
            if outcome and (must_succeed or (self.expects_success and ending == "finish")):
                assert outcome.ok, (outcome.reason, outcome.failures)
        self.expects_success &= ending == "finish"
        if self.expects_success:
            assert not sandbox.requests.refused_writes, sandbox.requests.refused_writes
        for failure in outcome.failures if outcome else ():
            assert "a bug in Stoker" not in failure.message, failure
        self._assert_bystanders_untouched(requests)
        self.assert_changed_as_asked(step, before, requests)
        return outcome

    def may_be_refused(self, step, refusal, outcome, requests):
        """There was nothing to take down, or nothing to roll back to."""
        return refusal and step in ("down", "rollback") and self.driver.plan is None

    def complete_objects(self):
        if not self.world.store.stacks(name=self.world.name):
            return {}
        resources = self.world.stacks.resources(self.world.name, nested=True)
        complete = [
            resource for resource in resources if resource.resource_status.endswith("E_COMPLETE")
        ]
        return {resource.path: resource for resource in complete}

    def _assert_bystanders_untouched(self, requests):
        theirs = {id for objects in self.bystanders.values() for id in objects}
        for request in requests:
            assert not (request.is_write and theirs & {*request.path.split("/")}), (
                f"touched: {request}"
            )

    def assert_changed_as_asked(self, step, before, requests):
        """Nothing was done outside the plan, and the plan named every loss of data."""
        plan, touched = self.driver.plan, self.driver.touched
        changes = plan.changes if plan else []
        planned = {change.resource for change in changes}
        assert touched <= planned, f"not planned: {touched - planned}"
        to_delete = {
            change.resource for change in changes if change.action in ("replace", "delete")
        }
        wiped = to_delete | {change.resource for change in changes if change.rebuild}
        lossy = {change.resource for change in changes if change.loses_data}
        to_create = {change.resource for change in changes if change.action == "create"}
        owners = {
            resource.physical_resource_id: path
            for path, resource in before.items()
            if not resource.resource_type.endswith(("Attachment", "Association", ".yaml"))
            and path not in to_create
        }
        for request in requests:
            # A path with more parts is about something attached to the object.
            id, *rest = request.path.split("/")[3:] or [None]
            if (path := owners.get(id)) and request.method == "DELETE" and not rest:
                assert path in to_delete, f"{path} was deleted outside the plan"
                if before[path].resource_type in _HOLD_DATA:
                    assert path in lossy, f"{path} was deleted with no warning of data loss"
            if path and b'"rebuild"' in request.body:
                assert path in wiped, f"{path} was rebuilt outside the plan"
                assert path in lossy, f"{path} was rebuilt with no warning of data loss"


def _format_request(request):
    result = f"{request.status} {request.fault or ''} {request.refusal[:200].decode()}"
    asked = f"{request.method} {request.path} {request.body[:200].decode()}"
    return f"      {request.time % 1e5:9.2f} {asked} -> {result}"


def _reset_undeletable_volumes(sandbox):
    """Cinder lets only an administrator do this, so Stoker can only name the command."""
    for volume in oracle.inventory(sandbox)["volumes"].values():
        if volume["status"] == "error_deleting":
            path = f"/v3/volumes/{volume['id']}/action"
            body = {"os-reset_status": {"status": "available"}}
            sandbox.call("block-storage", "POST", path, body, cloud="lab-admin")


def _add_bystanders(sandbox):
    """Add objects that are in no stack, with the names that the designs use."""
    sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "shared"}})
    sandbox.call("block-storage", "POST", "/v3/volumes", {"volume": {"name": "data", "size": 1}})
