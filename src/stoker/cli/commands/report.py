"""`stoker report`."""

from pathlib import Path

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.reporting import write_page
from stoker.stacks import Stacks


@click.command()
@options.name
@click.option("-o", "--output", type=options.FILE, required=True, help="The HTML file to write.")
@with_stacks
async def command(stacks: Stacks, name: str, output: Path) -> None:
    """Write one page with a stack's network, its dependencies and its last run.

    The page works offline and shows no secrets. No request is sent to the cloud.
    """
    write_page(output, await stacks.reports.of_stack(name))
