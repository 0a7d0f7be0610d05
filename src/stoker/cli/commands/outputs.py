"""`stoker outputs`."""

import click

from stoker.cli import completion, options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.diagnostics import problem_lines
from stoker.cli.views.stacks import output_lines
from stoker.cli.views.text import bare, name_list
from stoker.model.shell import shell_command
from stoker.stacks import NotFound, OutputInfo, Stacks, StokerError


@click.command()
@options.name
@click.argument("key", required=False, shell_complete=completion.output_names)
@options.as_json
@with_stacks
def command(stacks: Stacks, name: str, key: str | None, as_json: bool) -> int:
    """Print a stack's outputs. The table masks secrets; KEY and --json give them in clear.

    With KEY, print that value alone, for scripts: a string as it is, anything else as JSON.
    """
    outputs = stacks.output_details(name)
    if key is not None:
        value = _chosen(stacks, name, outputs, key).value
        if as_json:
            out.json(value)
        else:
            out.verbatim(bare(value).removesuffix("\n") + "\n")
        return 0
    if as_json:
        out.json({output.name: output.value for output in outputs})
    elif outputs:
        out.lines(output_lines([output for output in outputs if not output.error]))
        if secret := next((output for output in outputs if output.secret), None):
            command = shell_command(command_line("outputs"), name, secret.name)
            err.line("Secrets are masked. To print one: ", (command, "active"))
    else:
        err.line(f"Stack {name} has no outputs.")
    failed = [output for output in outputs if output.error]
    for output in failed:
        err.lines(problem_lines(_failure(output), None))
    return 1 if failed else 0


def _chosen(stacks: Stacks, name: str, outputs: list[OutputInfo], key: str) -> OutputInfo:
    by_name = {output.name: output for output in outputs}
    if key not in by_name:
        has = f"It has: {name_list([*by_name], 20)}."
        hint = has if outputs else f"It has none, and is {stacks.show(name).stack_status}."
        raise NotFound(f"Stack {name} has no output {key!r}.", hint=hint)
    if by_name[key].error:
        raise StokerError(_failure(by_name[key]))
    return by_name[key]


def _failure(output: OutputInfo) -> str:
    return f"The output {output.name} failed: {output.error}"
