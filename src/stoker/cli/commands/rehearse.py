"""`stoker rehearse`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from stoker.cli import options
from stoker.cli.context import Command, with_stacks
from stoker.cli.progress import progress
from stoker.cli.project import current_project
from stoker.cli.reporting import report_option, write_page
from stoker.cli.stack_options import StackOptions, stack_options
from stoker.cli.terminal import out
from stoker.cli.views.change_rehearsal import change_rehearsal_json, change_rehearsal_lines
from stoker.cli.views.rehearsal import rehearsal_json, rehearsal_lines
from stoker.stacks import ChangeRehearsal, Rehearsal, Stacks, TemplateError

_ONLY_WITHOUT_NAME = ("earlier", "member", "assume", "faults", "report")
_INPUTS = ("template", "environments", "parameters")
_ALWAYS = (*_INPUTS, "parameter_files", "as_json")


def _or_without_cloud(with_name: Command) -> Command:
    """With no NAME, the command opens no state and reads no cloud options."""

    @wraps(with_name)
    def choose(name: str | None, **given: Any) -> None:
        offline = {option: given.pop(option) for option in _ONLY_WITHOUT_NAME}
        if name is not None:
            _refuse(_ONLY_WITHOUT_NAME, "is for a rehearsal with no cloud, so leave out NAME")
            with_name(name=name, **given)
            return
        _refuse([*given.keys() - _ALWAYS], "is for a live stack, so give its NAME")
        if given["template"] is None:
            raise click.UsageError("Give a stack's NAME, or a template with -t.")
        inputs = {option: given[option] for option in (*_INPUTS, "as_json")}
        if earlier := offline.pop("earlier"):
            _refuse(("faults", "report"), "cannot be given with --from")
            status = _between(earlier, offline["member"], offline["assume"], **inputs)
        else:
            status = _up_and_down(**offline, **inputs)
        click.get_current_context().exit(status)

    return choose


def _refuse(names: Sequence[str], reason: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name in names:
            raise click.UsageError(f"{option.opts[-1]} {reason}.")


@click.command()
@options.optional_name
@stack_options
@click.option(
    "--from",
    "earlier",
    type=options.LOCATION,
    metavar="FILE",
    help="With no cloud, rehearse the update from this template.",
)
@click.option("--member", is_flag=True, help="Act without the admin role.")
@click.option(
    "--faults",
    type=click.IntRange(0, 1000),
    default=0,
    metavar="N",
    help="Repeat it under N schedules of lost replies, errors and delays.",
)
@click.option(
    "--assume",
    metavar="NAME",
    multiple=True,
    help="Assume that NAME exists, although it looks like a misspelt name from the stack.",
)
@click.option(
    "--listen",
    type=options.address,
    metavar="HOST:PORT",
    help="Rehearse a run that has this option. Nothing listens.",
)
@options.guest_url
@options.as_json
@report_option
@_or_without_cloud
@with_stacks
async def command(
    stacks: Stacks,
    name: str,
    listen: tuple[str, int] | None,
    guest_url: str | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Try a change in a temporary sandbox. The cloud and the state are never changed.

    With NAME, it runs `up` on a copy of the live project, and then tries to undo the change. With
    only -t, it needs no cloud: it creates and deletes the stack, or with --from updates it, and
    assumes that the objects which the template names exist. It exits with 0 if the run succeeded.
    """
    desired = StackOptions(**given)
    if listen or guest_url:
        stacks.set_guest_url(guest_url or "http://localhost", temporary=bool(listen))
    project = current_project()
    has_inputs = desired.template or (project and name in project.names)
    # A file in the place of NAME gets the usage error that `up` gives.
    if not (has_inputs or desired.reset_inputs or Path(name).is_file()):
        desired = replace(desired, existing=True)
    with stacks.state.read_only():
        try:
            source = await desired.source(stacks, name)
            with progress("Rehearsing"):
                rehearsal = await stacks.rehearse_live(name, source, desired.options())
        except TemplateError as error:
            rehearsal = ChangeRehearsal(name, diagnostics=error.diagnostics)
    return _show_change(rehearsal, as_json)


def _between(
    earlier: str,
    member: bool,
    assume: Sequence[str],
    template: str,
    environments: list[str],
    parameters: dict[str, str],
    as_json: bool,
) -> int:
    stacks = Stacks()
    try:
        old, new = (stacks.gather(file, environments, parameters) for file in (earlier, template))
        with progress("Rehearsing"):
            rehearsal = stacks.rehearse_between(old, new, member=member, assume=assume)
    except TemplateError as error:
        rehearsal = ChangeRehearsal("", diagnostics=error.diagnostics)
    return _show_change(rehearsal, as_json)


def _show_change(rehearsal: ChangeRehearsal, as_json: bool) -> int:
    if as_json:
        out.json(change_rehearsal_json(rehearsal))
    else:
        out.lines(change_rehearsal_lines(rehearsal))
    return 0 if rehearsal.ok else 1


def _up_and_down(
    template: str,
    environments: list[str],
    parameters: dict[str, str],
    member: bool,
    faults: int,
    assume: Sequence[str],
    as_json: bool,
    report: Path | None,
) -> int:
    stacks = Stacks()
    try:
        source = stacks.gather(template, environments, parameters)
        with progress("Rehearsing"):
            rehearsal = stacks.rehearse(
                source, member=member, faults=faults, assume=assume, pictured=bool(report)
            )
    except TemplateError as error:
        rehearsal = Rehearsal(diagnostics=error.diagnostics)
    if as_json:
        out.json(rehearsal_json(rehearsal))
    else:
        out.lines(rehearsal_lines(rehearsal, template))
    if report:
        write_page(report, stacks.reports.of_rehearsal(rehearsal, template))
    return 0 if rehearsal.ok else 1
