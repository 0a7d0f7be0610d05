"""`stoker resources`."""

from dataclasses import asdict

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.stacks import resource_lines
from stoker.stacks import Stacks


@click.command()
@options.name
@click.option("-n", "--nested", is_flag=True, help="Include nested stacks and groups.")
@options.as_json
@with_stacks
def command(stacks: Stacks, name: str, nested: bool, as_json: bool) -> None:
    """List a stack's resources."""
    resources = stacks.resources(name, nested=nested)
    if as_json:
        out.json([asdict(resource) for resource in resources])
    elif resources:
        out.lines(resource_lines(resources))
    else:
        err.line(f"Stack {name} has no resources.")
