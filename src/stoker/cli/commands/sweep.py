"""`stoker sweep`."""

from contextlib import AsyncExitStack
from typing import Any

import click

from stoker.cli import options
from stoker.cli.applying import stopped_by_signals
from stoker.cli.context import with_stacks
from stoker.cli.progress import progress
from stoker.cli.prompts import confirm, target_phrase
from stoker.cli.reporting import Report, with_report
from stoker.cli.terminal import Span, err, out
from stoker.cli.views.sweep import plan_lines, result_lines, sweep_json
from stoker.cli.views.text import count
from stoker.stacks import PendingSweep, Selection, Stacks, Sweep


def _age(given: str) -> float:
    """A bare number is refused: reading days as seconds would delete objects that are in use."""
    if not given.strip()[-1:].isalpha():
        raise click.BadParameter(f"{given!r} needs a unit, as in 90m, 12h or 7d.")
    return options.duration("s")(given)


@click.command()
@click.option(
    "--tag", metavar="TAG", help="Objects with this tag. KEY=VALUE also matches metadata."
)
@click.option(
    "--openshift",
    type=options.LOCATION,
    metavar="DIR",
    help="The cluster in this installer directory, and the objects that Kubernetes created.",
)
@click.option("--project", metavar="NAME", help="Everything in the credentials' own project.")
@click.option(
    "--keep",
    metavar="ID|NAME|KIND",
    multiple=True,
    help="Keep this object or kind, and its dependencies.",
)
@click.option(
    "--older-than",
    type=_age,
    metavar="AGE",
    help="Keep objects newer than this, such as 12h or 7d, and their dependencies.",
)
@click.option(
    "--stacks",
    "with_their_stacks",
    is_flag=True,
    help="Delete the stacks that selected objects belong to, instead of keeping them.",
)
@options.remove_blockers
@click.option(
    "--skip-service",
    "skip_services",
    metavar="TYPE",
    multiple=True,
    help="Leave out a service, such as object-store, as if the catalog lacked it.",
)
@options.dry_run
@options.yes
@options.timeout
@options.as_json
@options.lock_timeout
@with_stacks
@with_report
async def command(
    stacks: Stacks,
    with_their_stacks: bool,
    dry_run: bool,
    yes: bool,
    timeout: float | None,
    as_json: bool,
    report: Report | None,
    **chosen: Any,
) -> int:
    """Delete objects by tag, by OpenShift cluster or by project, with no stack."""
    if [chosen[name] for name in ("tag", "openshift", "project")].count(None) != 2:
        raise click.UsageError("Give exactly one of --tag, --openshift and --project.")
    selection = Selection(stacks=with_their_stacks, **chosen)
    async with AsyncExitStack() as exit_stack:
        with progress("Listing"):
            pending = await exit_stack.enter_async_context(stacks.prepare_sweep(selection))
        sweep = pending.plan
        if not dry_run:
            sweep = await _confirm_and_apply(pending, yes=yes, timeout=timeout)
    if report:
        report.data = await stacks.reports.of_sweep(pending, sweep)
    if as_json:
        out.json(sweep_json(sweep))
    elif dry_run:
        out.lines([["Sweep ", *_target_phrase(pending), ":"], [], *plan_lines(sweep)])
    else:
        out.lines(result_lines(sweep))
    # A dry run succeeds even if it finds a blocker, but not if a listing failed.
    return 0 if sweep.ok or (dry_run and not sweep.unread) else 1


async def _confirm_and_apply(pending: PendingSweep, *, yes: bool, timeout: float | None) -> Sweep:
    if not (planned := pending.plan.having("planned")):
        return pending.plan
    err.lines([["Sweep ", *_target_phrase(pending), ":"], [], *plan_lines(pending.plan), []])
    if not yes:
        confirm(f"Delete {count(len(planned), 'object')} ", *_target_phrase(pending), "?")
    timeout_argument: dict[str, Any] = {} if timeout is None else {"timeout": timeout or None}
    with progress("Sweeping") as observer, stopped_by_signals(observer) as stop:
        return await pending.apply(
            allow_new_data_loss=yes, observer=observer, stop=stop, **timeout_argument
        )


def _target_phrase(pending: PendingSweep) -> list[Span]:
    return target_phrase(pending.target.cloud, pending.target.project, pending.target.region)
