"""`stoker up`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from stoker.cli import options
from stoker.cli.applying import confirm_and_apply, planned, report_outcome
from stoker.cli.context import with_stacks
from stoker.cli.listener import with_listener
from stoker.cli.project import name_or_all
from stoker.cli.reporting import Report, with_report
from stoker.cli.stack_options import FOR_ONE_STACK, StackOptions, stack_options
from stoker.stacks import Stacks


@click.command()
@name_or_all(*FOR_ONE_STACK)
@stack_options
@click.option("--plan", "saved", type=options.FILE, help="Apply a saved plan, without asking.")
@click.option(
    "--rollback", is_flag=True, help="After a failure, go back to the last good template."
)
@options.yes
@options.allow_data_loss
@options.timeout
@options.as_json
@options.lock_timeout
@with_stacks
@with_report
@with_listener
async def command(
    stacks: Stacks,
    name: str | None,
    saved: Path | None,
    rollback: bool,
    yes: bool,
    allow_data_loss: bool,
    allow_data_loss_of: tuple[str, ...],
    timeout: float | None,
    as_json: bool,
    report: Report | None,
    **given: Any,
) -> int:
    """Create, update or resume a stack.

    It shows the plan and asks first. After a failure, a crash or Ctrl-C, run the same command
    again to continue.
    """
    if saved and any(value for option, value in given.items() if option != "reset_inputs"):
        raise click.UsageError("A saved plan holds its own template, parameters and options.")
    if name is None:
        from stoker.cli.all_stacks import up_all

        chosen = StackOptions(**given).options(rollback=rollback)
        consent = (allow_data_loss, allow_data_loss_of)
        return await up_all(
            stacks, chosen, saved, *consent, yes=yes, timeout=timeout, as_json=as_json
        )
    if saved is None:
        desired = StackOptions(**given)
        source = await desired.source(stacks, name)
        is_from_state = desired.existing or source.links
        read_again = partial(desired.source, stacks, name) if is_from_state else None
        chosen = desired.options(rollback=rollback)
        preparing = stacks.prepare_up(name, source, chosen, read_again=read_again)
    else:
        preparing = stacks.prepare_saved(name, saved.read_bytes(), rollback=rollback)
    async with planned(preparing) as pending:
        if given["reset_inputs"]:
            pending.reset_inputs()
        if report:
            report.data.plan = pending.plan
        outcome = await confirm_and_apply(
            pending,
            "Create" if pending.plan.new else "Update",
            yes=yes or saved is not None,
            timeout=timeout,
            allow_data_loss=allow_data_loss,
            allow_data_loss_of=allow_data_loss_of,
        )
    status = report_outcome(stacks, pending.plan, outcome, as_json=as_json)
    if report:
        report.data = await stacks.reports.of_stack(name, pending.plan, since=report.began)
    return status
