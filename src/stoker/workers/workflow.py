"""One workflow for a stack, which lasts while the stack has orders.

Workers of different versions replay each other's histories. So keep these names, and guard any
change to the workflow's steps with `workflow.patched`.
"""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

WORKFLOW, NEW_JOB, RUN_JOBS = "stoker.stack", "new_order", "stoker.run_orders"

HEARTBEAT = timedelta(seconds=2)
# Silence and the longest pause together are less than a lease's term, so that a dead worker's
# successor is already waiting when the lease runs out.
SILENCE = timedelta(seconds=6)
_RETRIES = RetryPolicy(timedelta(seconds=0.25), maximum_interval=timedelta(seconds=3))
# Temporal insists on a limit. A run outlives its activity, so reaching it interrupts nothing.
_LONGEST_ACTIVITY = timedelta(days=7)


@workflow.defn(name=WORKFLOW, sandboxed=False)
class StackWorkflow:
    def __init__(self) -> None:
        self._is_due = True

    @workflow.signal(name=NEW_JOB)
    def new_job(self) -> None:
        """It may have been stored just after the activity's last look."""
        self._is_due = True

    @workflow.run
    async def run(self, stack_id: str) -> None:
        while self._is_due:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(stack_id)
            self._is_due = False
            await workflow.execute_activity(
                RUN_JOBS,
                stack_id,
                start_to_close_timeout=_LONGEST_ACTIVITY,
                heartbeat_timeout=SILENCE,
                retry_policy=_RETRIES,
            )
