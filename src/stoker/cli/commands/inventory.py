"""`stoker inventory`."""

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.inventory import inventory_json, inventory_yaml
from stoker.cli.views.text import name_list
from stoker.stacks import Stacks


@click.command()
@options.name
@options.as_json
@with_stacks
async def command(stacks: Stacks, name: str, as_json: bool) -> None:
    """Print a stack's servers as an Ansible inventory, with a group for each path."""
    hosts = await stacks.hosts(name)
    if as_json:
        out.json(inventory_json(hosts))
    else:
        out.write(inventory_yaml(hosts))
    if not hosts:
        err.line(f"Stack {name} has no servers.")
    if unreachable := [host.path for host in hosts if not host.addresses]:
        err.line(("warning: ", "warning"), f"no address to show for {name_list(unreachable)}.")
