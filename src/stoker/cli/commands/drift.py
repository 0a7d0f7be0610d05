"""`stoker drift`."""

import click

from stoker.cli import options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.progress import progress
from stoker.cli.project import name_or_all
from stoker.cli.terminal import err, out
from stoker.cli.views.drift import drift_json, drift_lines
from stoker.cli.views.text import count
from stoker.stacks import Stacks


@click.command()
@name_or_all()
@options.exit_code
@options.as_json
@with_stacks
async def command(stacks: Stacks, name: str | None, exit_code: bool, as_json: bool) -> int:
    """Show what has been changed, deleted or added outside Stoker."""
    if name is None:
        from stoker.cli.all_stacks import drift_all

        return await drift_all(stacks, exit_code=exit_code, as_json=as_json)
    with progress("Comparing"):
        drifts = await stacks.drift(name)
    if as_json:
        out.json({"stack": name, "drift": [drift_json(drift) for drift in drifts]})
    elif drifts:
        out.lines([["From the stack → to what the cloud has:"], [], *drift_lines(drifts), []])
        out.line(("Drift: ", "strong"), f"{count(len(drifts), 'resource')}.")
        if not any(drift.obstacles for drift in drifts):
            repair = command_line("up", name, "--existing", "--repair")
            err.line("To put it back: ", (repair, "active"))
    else:
        out.line(("No drift.", "success"), f" The cloud matches stack {name}.")
    return 3 if exit_code and drifts else 0
