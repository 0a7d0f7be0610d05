"""The scenario of a cluster in a shared project, run through either driver.

Between its operations a second stack or another user may start to use the cluster's objects, a
server may be shelved, and a worker may be removed by its server's ID before it has finished.
"""

import itertools
from contextlib import contextmanager

from stoker.sandbox import Fault
from tests.simulation import cluster_oracle, neighbours, oracle
from tests.simulation.cluster_design import MULTIATTACH, SETUP_SECONDS, ClusterDesign
from tests.simulation.drivers import Interruption, ServiceDriver
from tests.simulation.neighbours import OtherUsersServer, SecondStack
from tests.simulation.scenario import ENDINGS, Scenario

_STEPS = ["up"] * 6 + ["retry", "rollback", "down", "down", "remove a worker", "remove a worker"]
_ENDINGS = [*ENDINGS, "finish", "finish", "kill after a write"]
_EVENTS = [None] * 3 + ["second stack"] * 2 + ["other user"] * 2 + ["shelve"]
_LONGEST_CLEANUP_PAUSE = 3600


class SharedScenario(Scenario):
    design_type = ClusterDesign

    def __init__(self, world, random, trace, traits):
        super().__init__(world, random, trace, traits)
        volume_type = {"name": MULTIATTACH, "extra_specs": {"multiattach": "<is> True"}}
        body = {"volume_type": volume_type}
        self.sandbox.call("block-storage", "POST", "/v3/types", body, cloud="lab-admin")
        self.uses_service = random.random() < 0.4
        if self.uses_service:
            self.driver = ServiceDriver(world, trace)
        self.neighbours = {}
        trace(f"through the {type(self.driver).__name__}")

    def run(self):
        random = self.random
        self._start_faults()
        self.operate("retry", random.choice(_ENDINGS))
        for _ in range(random.randint(1, 3)):
            self.world.sleep(random.choice([0, 0, 5, 100]))
            self._let_others_act(random.choice(_EVENTS))
            self._take_step(random.choice(_STEPS))
        self.stop_faults()
        while self.neighbours:
            self.neighbours.popitem()[1].leave()
        step = "down" if self._can_only_go_down() else random.choice(["retry", "retry", "down"])
        if step != "down":
            neighbours.unshelve_all(self.world)
        self.end_with(step)
        if self.uses_service:
            self.world.sleep(_LONGEST_CLEANUP_PAUSE)
            self.driver.resume()
            cluster_oracle.assert_trusts(self.sandbox, stacks=0 if step == "down" else 1)

    def _start_faults(self):
        rate = self.random.choice([0, 0, 0.02, 0.1])
        self.sandbox.faults.schedule(rate)
        has_flaky_gateway = self.random.random() < 0.2
        if has_flaky_gateway:
            self.trace("a gateway answers 503 to some writes that it has passed on")
            self.sandbox.faults.inject(
                Fault.ERROR_AFTER,
                status=503,
                when=lambda request: request.is_write and self.random.random() < 0.2,
                times=float("inf"),
            )
        self.expects_success = not (rate or has_flaky_gateway)

    def _take_step(self, step):
        if self._can_only_go_down():
            step = "down"
        elif step == "rollback" and (self.uses_service or self.design.removed):
            step = "up"  # The service rolls back only after a cancel, and a removal is permanent.
        if step == "remove a worker":
            self._remove_an_unfinished_worker()
            step = "retry"
        elif step == "up":
            self.design = self.design.mutated(self.random)
        self.operate(step, self.random.choice(_ENDINGS))
        if self._stack() is None:
            self.design.removed = {}

    def _remove_an_unfinished_worker(self):
        """Grow the group, interrupt the update, and remove one server in the next design."""
        self.design.workers += 2
        self.operate("retry", "cancel during setup")
        wanted = self.design.worker_names()
        servers = cluster_oracle.workers(self.sandbox)
        known = self.world.ids().values() if self._stack() else ()
        if listed := [s for s in servers if s["id"] in known and s["metadata"]["worker"] in wanted]:
            server = self.random.choice(listed)
            self.design.removed[server["metadata"]["worker"]] = server["id"]
            self.design.workers -= 1

    def _let_others_act(self, event):
        if event is None or event in self.neighbours or self._stack() is None:
            return
        self.sandbox.land_late_requests()  # A delayed deletion cannot be cancelled.
        self.world.sleep(5)
        cloud = oracle.inventory(self.sandbox)
        finished = {resource.physical_resource_id for resource in self.complete_objects().values()}

        def pick(kind, status=None):
            candidates = [item for id, item in cloud[kind].items() if id in finished]
            candidates = [item for item in candidates if item.get("status") == status]
            return self.random.choice(candidates) if candidates else None

        if event == "second stack" and (subnet := pick("subnets")):
            self.neighbours[event] = SecondStack(self.world, subnet)
        elif event == "other user" and (volume := pick("volumes", "available")):
            self.neighbours[event], self.expects_success = (
                OtherUsersServer(self.world, volume),
                False,
            )
        elif event == "shelve" and (server := pick("servers", "ACTIVE")):
            neighbours.shelve(self.world, server)
            self.expects_success = False
        else:
            return
        self.trace(f"meanwhile: {event}")

    def _stack(self):
        return next(iter(self.world.store.stacks(name=self.world.name)), None)

    def _can_only_go_down(self):
        """As in Heat, the API updates no stack that is being deleted."""
        is_going = (stack := self._stack()) and stack.action == "DELETE"
        return is_going and (self.uses_service or self.design.removed)

    def interruption(self, ending):
        if ending == "cancel during setup":
            return Interruption(cancel_after=SETUP_SECONDS / 2)
        interruption = super().interruption(ending)
        interruption.roll_back = not self.design.removed and self.random.random() < 0.5
        return interruption

    def operate(self, step, ending, *, must_succeed=False):
        if step == "down" and self._stack() is None and self.uses_service:
            return None
        first_request = len(self.sandbox.requests)
        write = self.random.choice([1, 1, 2, 4, 8]) if ending == "kill after a write" else None
        with self._killed_after(write):
            outcome = super().operate(step, ending, must_succeed=must_succeed)
        if self.uses_service and not outcome and (step == "down" or self.random.random() < 0.5):
            self.trace("the service continues its stored jobs")
            self.driver.resume()
        for neighbour in self.neighbours.values():
            neighbour.assert_unharmed(self.sandbox.requests[first_request:])
        return outcome

    @contextmanager
    def _killed_after(self, write):
        numbers = itertools.count(1)

        def count(request):
            if request.is_write and next(numbers) == write:
                self.driver.crash_injector.kill_at_next_moment()

        self.sandbox.after_request.append(count)
        try:
            yield
        finally:
            self.sandbox.after_request.remove(count)

    def may_be_refused(self, step, refusal, outcome, requests):
        """An operation may also be refused to protect the second stack, before any write."""
        reason = str(refusal or (outcome and not outcome.ok and outcome.reason))
        if "second stack" in self.neighbours and SecondStack.NAME in reason:
            if outcome and outcome.state == "ROLLBACK_FAILED":
                requests = self._since_rollback_began(requests)
            writes = [
                request
                for request in requests
                if request.is_write and request.service != "identity"
            ]
            assert not writes, f"the refusal came after {writes}"
            return True
        return not self.uses_service and super().may_be_refused(step, refusal, outcome, requests)

    def _since_rollback_began(self, requests):
        """The operation that a refused rollback would have undone was free to write."""
        [stack] = self.world.store.stacks(name=self.world.name)
        operations = self.world.store.operations(stack.id)
        undone = next(each for each in operations if each.action != "ROLLBACK")
        return [request for request in requests if request.time > undone.ended_at]

    def assert_changed_as_asked(self, step, before, requests):
        if step not in ("down", "rollback") and self.design.removed:
            cluster_oracle.assert_wanted_workers_kept(self.design, before, requests)
        if not self.uses_service:  # The API shows no plan.
            super().assert_changed_as_asked(step, before, requests)

    def assert_matches_design(self):
        cluster_oracle.assert_matches(self.sandbox, self.bystanders, self.design, self.world.ids())
