"""`stoker rehearse`."""

from collections.abc import Sequence
from pathlib import Path

import click

from stoker.cli import options
from stoker.cli.progress import progress
from stoker.cli.reporting import report_option, write_page
from stoker.cli.terminal import out
from stoker.cli.views.rehearsal import rehearsal_json, rehearsal_lines
from stoker.stacks import Rehearsal, Stacks, TemplateError


@click.command()
@options.template
@options.inputs
@click.option("--member", is_flag=True, help="Act without the admin role.")
@click.option(
    "--faults",
    type=click.IntRange(0, 1000),
    default=0,
    metavar="N",
    help="Repeat it under N schedules of lost replies, errors and delays.",
)
@click.option(
    "--assume",
    metavar="NAME",
    multiple=True,
    help="This does exist, although it looks like a misspelling of one of the stack's own.",
)
@options.as_json
@report_option
def command(
    template: str | None,
    environments: list[str],
    parameters: dict[str, str],
    member: bool,
    faults: int,
    assume: Sequence[str],
    as_json: bool,
    report: Path | None,
) -> None:
    """Bring a template up and down in a throwaway sandbox, with no cloud, credentials or state.

    Images, flavors, networks and whatever else it names are assumed to exist, and its guests are
    played. It exits with 0 if the stack went up and left nothing.
    """
    if template is None:
        raise click.UsageError("Give a template with -t.")
    stacks = Stacks()
    try:
        source = stacks.gather(template, environments, parameters)
        with progress("Rehearsing"):
            found = stacks.rehearse(
                source, member=member, faults=faults, assume=assume, pictured=bool(report)
            )
    except TemplateError as error:
        found = Rehearsal(diagnostics=error.diagnostics)
    if as_json:
        out.json(rehearsal_json(found))
    else:
        out.lines(rehearsal_lines(found, template))
    if report:
        write_page(report, stacks.reports.of_rehearsal(found, template))
    click.get_current_context().exit(0 if found.ok else 1)
