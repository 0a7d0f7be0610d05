"""`stoker list`."""

from dataclasses import asdict

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.stacks import listing_lines
from stoker.stacks import Stacks


@click.command()
@click.option("--deleted", is_flag=True, help="Include deleted stacks.")
@options.as_json
@with_stacks
def command(stacks: Stacks, deleted: bool, as_json: bool) -> None:
    """List the stacks in the state. Every cloud is included, unless an option names one."""
    given = click.get_current_context().params
    listed = [
        stack
        for stack in stacks.list(deleted=deleted)
        if given["sandbox"] or given["os_cloud"] in (None, stack.cloud)
        if given["os_region_name"] in (None, stack.region)
    ]
    if as_json:
        omitted = ("parameters", "protected")
        out.json([{k: v for k, v in asdict(stack).items() if k not in omitted} for stack in listed])
    elif listed:
        out.lines(listing_lines(listed))
    else:
        err.line("There are no stacks. Make one with ", ("stoker up NAME -t TEMPLATE", "active"))
