"""The Temporal workflow of one stack, which lasts while the stack has jobs.

Workers of different versions replay each other's histories. So keep these names, and guard any
change to the workflow's steps with `workflow.patched`.
"""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

WORKFLOW, NEW_JOB, RUN_JOBS = "stoker.stack", "new_order", "stoker.run_orders"
CHECKS = "checks"
"""The memo that has the digests of the service's rules and restrictions."""

HEARTBEAT = timedelta(seconds=2)
# This timeout plus the longest retry pause is less than a lease's term, so that the next worker is
# already waiting when a dead worker's lease expires.
HEARTBEAT_TIMEOUT = timedelta(seconds=6)
_RETRIES = RetryPolicy(timedelta(seconds=0.25), maximum_interval=timedelta(seconds=3))
# Temporal requires a limit. A stack's thread outlives its activity, so it interrupts nothing.
_ACTIVITY_TIMEOUT = timedelta(days=7)


@workflow.defn(name=WORKFLOW, sandboxed=False)
class StackWorkflow:
    def __init__(self) -> None:
        self._has_jobs = True

    @workflow.signal(name=NEW_JOB)
    def new_job(self) -> None:
        """The job may have been stored just after the activity last read the queue."""
        self._has_jobs = True

    @workflow.run
    async def run(self, stack_id: str) -> None:
        checks = workflow.memo_value(CHECKS, None)
        while self._has_jobs:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(stack_id)
            self._has_jobs = False
            await workflow.execute_activity(
                RUN_JOBS,
                args=[stack_id, checks] if checks else [stack_id],
                start_to_close_timeout=_ACTIVITY_TIMEOUT,
                heartbeat_timeout=HEARTBEAT_TIMEOUT,
                retry_policy=_RETRIES,
            )
