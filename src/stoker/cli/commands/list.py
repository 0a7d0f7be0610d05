"""`stoker list`."""

from dataclasses import asdict

import click

from stoker.cli import options
from stoker.cli.opening import with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.stacks import listing_lines
from stoker.stacks import Stacks


@click.command()
@click.option("--deleted", is_flag=True, help="Include deleted stacks.")
@options.as_json
@with_stacks
def command(stacks: Stacks, deleted: bool, as_json: bool) -> None:
    """List the stacks in the state: of every cloud, unless an option names one."""
    given = click.get_current_context().params
    found = [
        each
        for each in stacks.list(deleted=deleted)
        if given["sandbox"] or given["os_cloud"] in (None, each.cloud)
        if given["os_region_name"] in (None, each.region)
    ]
    if as_json:
        unread = ("parameters", "protected")
        out.json([{k: v for k, v in asdict(each).items() if k not in unread} for each in found])
    elif found:
        out.lines(listing_lines(found))
    else:
        err.line("There are no stacks. Make one with ", ("stoker up NAME -t TEMPLATE", "active"))
