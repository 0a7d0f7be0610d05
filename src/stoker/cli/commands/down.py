"""`stoker down`."""

import click

from stoker.cli import options
from stoker.cli.applying import confirm_and_apply, planned, report_outcome, stack_phrase
from stoker.cli.context import with_stacks
from stoker.cli.listener import with_listener
from stoker.cli.project import name_or_all
from stoker.cli.reporting import Report, with_report
from stoker.cli.terminal import err, out
from stoker.cli.views.diagnostics import diagnostic_lines
from stoker.cli.views.plan import plan_json, plan_lines
from stoker.stacks import Pending, Stacks


@click.command()
@name_or_all("--retain", "--remove-blocker", "--report")
@options.resources("--retain", "Leave this resource in the cloud.")
@options.remove_blockers
@options.dry_run
@options.yes
@options.timeout
@options.as_json
@options.lock_timeout
@with_stacks
@with_report
@with_listener
async def command(
    stacks: Stacks,
    name: str | None,
    retain: list[str],
    remove_blockers: list[str],
    dry_run: bool,
    yes: bool,
    timeout: float | None,
    as_json: bool,
    report: Report | None,
) -> int:
    """Delete a stack. It needs no template, and deletes only the stack's own objects."""
    if name is None:
        from stoker.cli.all_stacks import down_all

        return await down_all(stacks, dry_run=dry_run, yes=yes, timeout=timeout, as_json=as_json)
    preparing = stacks.prepare_down(
        name, retain=retain, remove_blockers=remove_blockers, foresee=dry_run or not yes
    )
    async with planned(preparing) as pending:
        if report:
            report.data = await stacks.reports.of_stack(name, pending.plan, since=report.began)
        if dry_run:
            _show(pending, as_json=as_json)
            return 0
        outcome = await confirm_and_apply(pending, "Delete", yes=yes, timeout=timeout)
    if report:
        stacks.reports.add_deletion(report.data, since=report.began)
    return report_outcome(stacks, pending.plan, outcome, as_json=as_json)


def _show(pending: Pending, *, as_json: bool) -> None:
    plan = pending.plan
    err.lines(diagnostic_lines(plan.diagnostics))
    if as_json:
        out.json(plan_json(plan))
    else:
        out.lines([["Plan for ", *stack_phrase(plan, pending.target), ":"], [], *plan_lines(plan)])
