"""`stoker sweep`."""

from contextlib import AsyncExitStack
from typing import Any

import click

from stoker.cli import options
from stoker.cli.applying import stopped_by_signals
from stoker.cli.asking import confirm, place
from stoker.cli.opening import with_stacks
from stoker.cli.progress import progress
from stoker.cli.reporting import Report, with_report
from stoker.cli.terminal import Span, err, out
from stoker.cli.views.sweep import plan_lines, result_lines, sweep_json
from stoker.cli.views.text import count
from stoker.stacks import PendingSweep, Selection, Stacks, Sweep


def _age(given: str) -> float:
    """A bare number is refused: taking days for seconds would delete what is in use."""
    if not given.strip()[-1:].isalpha():
        raise click.BadParameter(f"{given!r} needs a unit, as in 90m, 12h or 7d.")
    return options.duration("s")(given)


@click.command()
@click.option("--tag", metavar="TAG", help="Objects with this tag. KEY=VALUE also fits metadata.")
@click.option(
    "--openshift",
    type=options.LOCATION,
    metavar="DIR",
    help="The cluster in this installer directory, and what Kubernetes made for it.",
)
@click.option("--project", metavar="NAME", help="Everything in the credentials' own project.")
@click.option(
    "--keep",
    metavar="ID|NAME|KIND",
    multiple=True,
    help="Leave this, and all that it needs.",
)
@click.option(
    "--older-than",
    type=_age,
    metavar="AGE",
    help="Leave what is newer than this, such as 12h or 7d, and all that it needs.",
)
@click.option(
    "--stacks",
    "with_their_stacks",
    is_flag=True,
    help="Delete the stacks that selected objects belong to, instead of sparing them.",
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
    async with AsyncExitStack() as held:
        with progress("Listing"):
            pending = await held.enter_async_context(stacks.prepare_sweep(selection))
        sweep = pending.plan
        if not dry_run:
            sweep = await _carry_out(pending, yes=yes, timeout=timeout)
    if report:
        report.picture = stacks.reports.of_sweep(pending, sweep)
    if as_json:
        out.json(sweep_json(sweep))
    elif dry_run:
        out.lines([["Sweep ", *_place(pending), ":"], [], *plan_lines(sweep)])
    else:
        out.lines(result_lines(sweep))
    # A dry run has done its job when it names a blocker, but not if it could not look.
    return 0 if sweep.ok or (dry_run and not sweep.unread) else 1


async def _carry_out(pending: PendingSweep, *, yes: bool, timeout: float | None) -> Sweep:
    if not (planned := pending.plan.having("planned")):
        return pending.plan
    err.lines([["Sweep ", *_place(pending), ":"], [], *plan_lines(pending.plan), []])
    if not yes:
        confirm(f"Delete {count(len(planned), 'object')} ", *_place(pending), "?")
    limit: dict[str, Any] = {} if timeout is None else {"timeout": timeout or None}
    with progress("Sweeping") as observer, stopped_by_signals(observer) as stop:
        return await pending.apply(allow_new_data_loss=yes, observer=observer, stop=stop, **limit)


def _place(pending: PendingSweep) -> list[Span]:
    return place(pending.target.cloud, pending.target.project, pending.target.region)
