"""`stoker import`."""

import click

from stoker.cli import options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.progress import progress
from stoker.cli.terminal import err, out
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines
from stoker.cli.views.text import count
from stoker.stacks import Stacks


@click.command()
@click.argument("name")
@click.option("--from-heat", is_flag=True, help="Read the stack from the cloud's Heat service.")
@options.template
@options.inputs
@options.as_json
@options.lock_timeout
@with_stacks
async def command(
    stacks: Stacks,
    name: str,
    from_heat: bool,
    template: str | None,
    environments: tuple[str, ...],
    parameters: dict[str, str],
    as_json: bool,
) -> int:
    """Take over a stack from Heat. Nothing changes in the cloud, or in Heat.

    Heat's own copies of the files are used unless -t and -e give yours. Heat does not return
    hidden parameters, so supply those with -P.
    """
    if not from_heat:
        raise click.UsageError("Say where the stack is: add --from-heat.")
    with progress("Importing"):
        notes = await stacks.import_from_heat(
            name, template=template, environments=environments, parameters=parameters
        )
    imported = len(stacks.resources(name, nested=True))
    if as_json:
        out.json({"stack": name, "resources": imported, "notes": [*map(diagnostic_json, notes)]})
        return 0
    err.lines(diagnostic_lines(notes))
    out.line((f"Imported {name}: {count(imported, 'resource')}.", "success"))
    abandon = f"openstack stack abandon --output-file {name}.json {name}"
    out.lines(
        [
            [
                "Check that nothing would change: ",
                (command_line("plan", name, "--existing"), "active"),
            ],
            [("Heat still owns it too, and deleting Heat's stack would delete it all.", "warn")],
            ["To remove it from Heat: ", (abandon, "active")],
            ["If that is disabled, update Heat's stack so that every resource has"],
            ["`deletion_policy: Retain`, and then delete it."],
        ]
    )
    return 0
