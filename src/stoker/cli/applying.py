"""The steps that `up`, `down` and `rollback` share: show the plan, ask, apply, and report."""

import asyncio
import glob
import os
import signal
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
)
from typing import Any

from stoker.cli.context import command_line
from stoker.cli.progress import Progress, progress
from stoker.cli.prompts import confirm, target_phrase
from stoker.cli.terminal import Span, err, out
from stoker.cli.views.diagnostics import diagnostic_lines
from stoker.cli.views.drift import refresh_json, refresh_lines
from stoker.cli.views.outcome import outcome_json, outcome_lines
from stoker.cli.views.plan import plan_json, plan_lines
from stoker.cli.views.stacks import masked, output_lines
from stoker.model.shell import shell_option
from stoker.stacks import Outcome, Pending, Plan, Stacks, Target

_STOPPING = "Stopping once the requests in flight are answered. Press Ctrl-C again to quit now."
_QUIT = b"\nQuit. Nothing is lost: run the same command again to continue.\n"


@asynccontextmanager
async def planned(preparing: AbstractAsyncContextManager[Pending]) -> AsyncIterator[Pending]:
    async with AsyncExitStack() as exit_stack:
        with progress("Planning"):
            pending = await exit_stack.enter_async_context(preparing)
        yield pending


def stack_phrase(plan: Plan, target: Target) -> list[Span]:
    age = "new" if plan.new else "existing"
    where = target_phrase(target.cloud, target.project, target.region)
    return [f"the {age} stack ", (plan.stack, "strong"), " ", *where]


async def confirm_and_apply(
    pending: Pending,
    verb: str,
    *,
    yes: bool,
    timeout: float | None,
    allow_data_loss: bool = False,
    allow_data_loss_of: Sequence[str] = (),
) -> Outcome:
    """Show the plan, ask, and apply it. `verb` begins the question, such as "Create"."""
    plan = pending.plan
    subject = stack_phrase(plan, pending.target)
    err.lines(diagnostic_lines(plan.diagnostics))
    if plan.has_changes:
        err.lines([["Plan for ", *subject, ":"], [], *plan_lines(plan, brief=True), []])
        if not yes:
            loss: list[Span] = [", and ", ("lose data", "error")] if plan.loses_data else []
            confirm(f"{verb} ", *subject, *loss, "?")
            # The answer covers the losses that were shown, and not those of a later rollback.
            shown = [glob.escape(change.resource) for change in plan.changes if change.loses_data]
            allow_data_loss_of = [*allow_data_loss_of, *shown]
    else:
        err.lines(refresh_lines(plan))
        err.line("No resource changes in ", *subject, ".")
    if plan.absent_inputs and not yes:
        confirm("Go on without ", (" and ".join(plan.absent_inputs), "strong"), "?")
        pending.reset_inputs()
    timeout_argument: dict[str, Any] = {} if timeout is None else {"timeout": timeout or None}
    with (
        progress(plan.stack, [change.resource for change in plan.work]) as observer,
        stopped_by_signals(observer) as stop,
    ):
        observer.warned.update(plan.diagnostics)
        return await pending.apply(
            allow_data_loss=allow_data_loss,
            allow_data_loss_of=allow_data_loss_of,
            observer=observer,
            stop=stop,
            **timeout_argument,
        )


def report_outcome(stacks: Stacks, plan: Plan, outcome: Outcome, *, as_json: bool) -> int:
    """Print the outcome, and return the exit status. Secrets are masked, as this may be logged."""
    err.lines([[], *outcome_lines(outcome)])
    deleting = outcome.state.startswith("DELETE")
    succeeded = outcome.ok and not outcome.cancelled
    outputs = stacks.output_details(outcome.stack) if succeeded and not deleting else []
    blockers = {each.id: None for failure in outcome.failures for each in failure.blockers}
    if blockers and deleting:
        removals = " ".join(shell_option("--remove-blocker", id) for id in blockers)
        err.line("Remove the blockers and run the same command again. To let Stoker do it, add:")
        err.line("  ", (removals, "active"))
    elif not outcome.state.endswith("_COMPLETE"):
        err.line("Everything so far is recorded. To continue, run the same command again.")
        if not deleting:
            undo = "down" if outcome.state.startswith("CREATE") else "rollback"
            err.line("To undo: ", (command_line(undo, outcome.stack), "active"))
    if as_json:
        values = {each.name: masked(each) for each in outputs}
        planned = {
            "changes": plan_json(plan)["changes"],
            **({} if deleting else refresh_json(plan)),
        }
        out.json({**outcome_json(outcome), **planned, "outputs": values})
    elif outputs:
        err.line()
        out.lines(output_lines(outputs))
    return 0 if succeeded else 1


@contextmanager
def stopped_by_signals(observer: Progress) -> Iterator[asyncio.Event]:
    """The first signal sets the event. A second ends the process, which the journal makes safe."""
    loop, stop, received = asyncio.get_running_loop(), asyncio.Event(), False

    def stop_cleanly() -> None:
        observer.title = "Stopping"
        observer.say((_STOPPING, "warning"))
        stop.set()

    # The loop's own handlers are not used, because a second signal must work while it is blocked.
    def on_signal(*_: object) -> None:
        nonlocal received
        if received:
            try:
                os.write(2, _QUIT)
            finally:
                os._exit(1)
        received = True
        loop.call_soon_threadsafe(stop_cleanly)

    old_handlers = {
        number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)
