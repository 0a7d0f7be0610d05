"""`stoker import`."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import Any

import click

from stoker.cli import options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.progress import progress
from stoker.cli.prompts import confirm, target_phrase
from stoker.cli.terminal import err, out
from stoker.cli.views import imports
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines
from stoker.cli.views.text import count
from stoker.stacks import ImportSelection, Stacks

_SELECTORS = ("project", "tag", "server")
_OPTIONS_OF = {
    "from_heat": ("template", "environments", "parameters"),
    "from_cloud": (*_SELECTORS, "output", "dry_run", "yes"),
    "from_tofu": ("output", "dry_run", "yes"),
}


@click.command()
@click.argument("name")
@click.option("--from-heat", is_flag=True, help="Read the stack from the cloud's Heat service.")
@click.option("--from-cloud", is_flag=True, help="Take objects that belong to no stack.")
@click.option(
    "--from-tofu",
    type=options.LOCATION,
    metavar="STATE_FILE",
    help="Take the objects in an OpenTofu or Terraform state.",
)
@click.option("--project", metavar="NAME", help="Everything in the credentials' own project.")
@click.option(
    "--tag", metavar="TAG", help="Objects with this tag. KEY=VALUE also matches metadata."
)
@click.option("--server", metavar="NAME|ID", help="A server, and what only that server uses.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, readable=False),
    metavar="DIR",
    help="Where to write template.yaml and environment.yaml.",
)
@click.option("--dry-run", is_flag=True, help="Write the files, and store no stack.")
@options.yes
@options.template
@options.inputs
@options.as_json
@options.lock_timeout
@with_stacks
async def command(stacks: Stacks, name: str, as_json: bool, **given: Any) -> int:
    """Take over a stack from Heat, or make one of existing objects. The cloud does not change.

    --from-cloud and --from-tofu write a template and an environment, and overwrite no file.

    --from-heat uses Heat's own copies of the files unless -t and -e give yours. Heat does not
    return hidden parameters, so supply those with -P.
    """
    _check_usage(given)
    if given["from_heat"]:
        inputs = {key: given[key] for key in _OPTIONS_OF["from_heat"]}
        return await _from_heat(stacks, name, as_json, **inputs)
    selectors = {key: given[key] for key in _SELECTORS}
    selection = ImportSelection(tofu_state=given["from_tofu"], **selectors)
    async with AsyncExitStack() as exit_stack:
        with progress("Reading"):
            preparing = stacks.prepare_import(name, selection, given["output"])
            pending = await exit_stack.enter_async_context(preparing)
        plan, target, dry_run = pending.plan, pending.target, given["dry_run"]
        if not as_json or not (dry_run or given["yes"] or given["from_tofu"]):
            err.lines(imports.plan_lines(plan))
        # A state file names its objects one by one, so there is no selection to confirm.
        if given["from_cloud"] and not (dry_run or given["yes"]):
            where = target_phrase(target.cloud, target.project, target.region)
            confirm(f"Import {count(len(plan.resources), 'resource')} as {name} ", *where, "?")
        await pending.apply(dry_run=dry_run)
    if as_json:
        out.json(imports.import_json(plan, dry_run=dry_run))
    else:
        check = command_line("plan", name, "-t", plan.template, "-e", plan.environment)
        out.lines(imports.result_lines(plan, check, dry_run=dry_run))
    return 0


def _check_usage(given: Mapping[str, Any]) -> None:
    present = {key for key, value in given.items() if value or value == ""}
    if len(sources := present & _OPTIONS_OF.keys()) != 1:
        raise click.UsageError("Give exactly one of --from-heat, --from-cloud and --from-tofu.")
    [source] = sources
    flags = {each.name: each.opts[-1] for each in click.get_current_context().command.params}
    if stray := sorted(present - {source, *_OPTIONS_OF[source]}):
        raise click.UsageError(f"{flags[stray[0]]} does not go with {flags[source]}.")
    if source == "from_cloud" and len(present.intersection(_SELECTORS)) != 1:
        raise click.UsageError("Give exactly one of --project, --tag and --server.")
    if source != "from_heat" and not given["output"]:
        raise click.UsageError("Say where to write the template: add -o DIR.")


async def _from_heat(
    stacks: Stacks,
    name: str,
    as_json: bool,
    template: str | None,
    environments: tuple[str, ...],
    parameters: dict[str, str],
) -> int:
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
