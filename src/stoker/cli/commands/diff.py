"""`stoker diff`."""

from dataclasses import asdict

import click

from stoker.cli import completion, options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import out
from stoker.cli.views.history import diff_lines
from stoker.stacks import Stacks


@click.command()
@options.name
@click.argument("before", metavar="A", type=int, shell_complete=completion.revision_numbers)
@click.argument("after", metavar="B", type=int, shell_complete=completion.revision_numbers)
@options.exit_code
@options.as_json
@with_stacks
def command(
    stacks: Stacks, name: str, before: int, after: int, exit_code: bool, as_json: bool
) -> int:
    """Compare the parameters and files of revisions A and B, with secrets masked."""
    diff = stacks.diff(name, before, after)
    if as_json:
        out.json(asdict(diff))
    else:
        out.lines(diff_lines(diff))
    return 3 if exit_code and diff.has_changes else 0
