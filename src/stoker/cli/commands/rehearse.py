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
    help="Assume that NAME exists, although it looks like a misspelt name from the stack.",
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
    """Create and delete a stack in a temporary sandbox, with no cloud, credentials or state.

    The images, flavors, networks and other objects that the template names are assumed to exist,
    and guest signals are simulated. It exits with 0 if the stack was created, and its deletion
    left nothing behind.
    """
    if template is None:
        raise click.UsageError("Give a template with -t.")
    stacks = Stacks()
    try:
        source = stacks.gather(template, environments, parameters)
        with progress("Rehearsing"):
            rehearsal = stacks.rehearse(
                source, member=member, faults=faults, assume=assume, pictured=bool(report)
            )
    except TemplateError as error:
        rehearsal = Rehearsal(diagnostics=error.diagnostics)
    if as_json:
        out.json(rehearsal_json(rehearsal))
    else:
        out.lines(rehearsal_lines(rehearsal, template))
    if report:
        write_page(report, stacks.reports.of_rehearsal(rehearsal, template))
    click.get_current_context().exit(0 if rehearsal.ok else 1)
