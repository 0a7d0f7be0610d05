"""`stoker plan`."""

from pathlib import Path
from typing import Any

import click

from stoker.cli import options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.files import write_privately
from stoker.cli.listener import with_listener
from stoker.cli.plan_output import chosen_format, print_plan
from stoker.cli.progress import progress
from stoker.cli.project import name_or_all
from stoker.cli.reporting import Report, with_report
from stoker.cli.stack_options import FOR_ONE_STACK, StackOptions, stack_options
from stoker.cli.terminal import err
from stoker.stacks import Stacks


@click.command()
@name_or_all(*FOR_ONE_STACK)
@stack_options
@click.option("--out", "file", type=options.FILE, help="Save the plan, for `up --plan`.")
@options.exit_code
@options.plan_format
@options.as_json
@options.lock_timeout
@with_stacks
@with_report
@with_listener
async def command(
    stacks: Stacks,
    name: str | None,
    file: Path | None,
    exit_code: bool,
    format: str | None,
    as_json: bool,
    report: Report | None,
    **given: Any,
) -> int:
    """Show what `up` would do, and change nothing."""
    format = chosen_format(format, as_json)
    desired = StackOptions(**given)
    if name is None:
        from stoker.cli.all_stacks import plan_all

        return await plan_all(stacks, desired.options(), file, exit_code=exit_code, format=format)
    source = await desired.source(stacks, name)
    with progress("Planning"):
        target = await stacks.target()
        if file:
            plan, saved = await stacks.save_plan(name, source, desired.options())
            write_privately(file, saved)
        else:
            plan = await stacks.plan(name, source, desired.options())
        if report:
            report.data = await stacks.reports.of_plan(plan, source)
    print_plan(plan, target, format)
    if file:
        apply = command_line("up", name, "--plan", str(file))
        err.line("To apply exactly this: ", (apply, "active"))
    return 3 if exit_code and plan.has_changes else 0
