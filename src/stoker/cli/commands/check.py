"""`stoker check`."""

from dataclasses import replace

import click

from stoker.cli import options
from stoker.cli.terminal import out
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines, tally
from stoker.stacks import Stacks, TemplateError


@click.command()
@click.argument("template", type=options.LOCATION)
@options.inputs
@options.strict
@options.as_json
def command(
    template: str,
    environments: list[str],
    parameters: dict[str, str],
    strict: bool,
    as_json: bool,
) -> None:
    """Find every mistake in a template, with no cloud and no state.

    It looks inside groups and nested templates. A parameter may be left without a value.
    Warnings alone exit with 0.
    """
    stacks = Stacks()
    try:
        found = stacks.check(stacks.gather(template, environments, parameters))
    except TemplateError as error:
        found = error.diagnostics
    if strict:
        found = [replace(each, severity="error") for each in found]
    valid = all(each.severity != "error" for each in found)
    if as_json:
        out.json({"valid": valid, "diagnostics": [diagnostic_json(each) for each in found]})
    elif found:
        out.lines([*diagnostic_lines(found), [(tally(found), "strong")]])
    else:
        out.line(("✓", "success"), f" No mistakes in {template}.")
    click.get_current_context().exit(0 if valid else 1)
