"""`stoker show`."""

from dataclasses import asdict

import click

from stoker.cli import options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.stacks import masked, stack_lines
from stoker.stacks import Stacks


@click.command()
@options.name
@click.option("--template", is_flag=True, help="Print its template, exactly as it was given.")
@options.as_json
@with_stacks
def command(stacks: Stacks, name: str, template: bool, as_json: bool) -> None:
    """Show a stack's status, parameters and outputs, with secrets masked."""
    if template:
        source = stacks.source(name)
        if as_json:
            out.json({"name": source.template, "template": source.files[source.template]})
        else:
            out.verbatim(source.files[source.template])
        return
    stack = stacks.show(name)
    outputs = stacks.output_details(stack.id)
    if as_json:
        out.json({**asdict(stack), "outputs": {output.name: masked(output) for output in outputs}})
        return
    out.lines(stack_lines(stack, outputs))
    if stack.interrupted:
        deleting = stack.stack_status.startswith("DELETE")
        words = ["down", stack.stack_name] if deleting else ["up", stack.stack_name, "--existing"]
        err.lines([[], ["Its runner has died. To continue: ", (command_line(*words), "active")]])
