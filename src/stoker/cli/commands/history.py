"""`stoker history`."""

from dataclasses import asdict

import click

from stoker.cli import completion, options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.history import history_lines
from stoker.cli.views.plan import plan_json, plan_lines
from stoker.stacks import Stacks


@click.command()
@options.name
@click.argument("revision", type=int, required=False, shell_complete=completion.revision_numbers)
@options.as_json
@with_stacks
def command(stacks: Stacks, name: str, revision: int | None, as_json: bool) -> None:
    """List a stack's revisions, oldest first. With REVISION, show that one and its plan.

    A deleted stack keeps its history until `state purge`. If its name is in use again, give its ID.
    """
    if revision is not None:
        _show_one(stacks, name, revision, as_json)
    elif as_json:
        out.json([asdict(info) for info in stacks.history(name)])
    elif revisions := stacks.history(name):
        out.lines(history_lines(revisions))
    else:
        err.line(f"Stack {name} has no revisions.")


def _show_one(stacks: Stacks, name: str, number: int, as_json: bool) -> None:
    plan = stacks.revision_plan(name, number)
    info = next(info for info in stacks.history(name) if info.revision == number)
    if as_json:
        out.json({**asdict(info), "plan": plan and plan_json(plan)})
    else:
        out.lines([*history_lines([info]), *([[], *plan_lines(plan)] if plan else [])])
