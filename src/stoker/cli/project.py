"""Connects the commands to the project file: `NAME` or `--all`, and each stack's own cloud."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from stoker.cli import options
from stoker.project import find_project
from stoker.stacks import Stacks, TemplateError

if TYPE_CHECKING:
    from stoker.stacks import ProjectStacks

_PROJECT = "stoker.project"

all_option = click.option(
    "--all", "is_all", is_flag=True, help="Take every stack in stoker.yaml, in dependency order."
)


def name_or_all(*for_one_stack: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Passes `name`, which is None with `--all`. That excludes the options named here."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def chosen(name: str | None, is_all: bool, **arguments: Any) -> Any:
            if name is None and not is_all:
                raise click.UsageError("Missing argument 'NAME'. Name a stack, or give --all.")
            if is_all:
                refuse_with_all(*for_one_stack)
            if is_all and name is not None:
                raise click.UsageError("Name a stack, or give --all, but not both.")
            return command(name=name, **arguments)

        return options.optional_name(all_option(chosen))

    return decorate


def refuse_with_all(*flags: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and (flag := option.opts[-1]) in flags:
            raise click.UsageError(f"{flag} is for one stack, so it cannot be given with --all.")


def stacks_for(stacks: Stacks, name: str | None, *, uses_cloud: bool) -> Stacks:
    """The same state, with the project file's settings for this stack, if the file lists it."""
    try:
        definition = find_project() if name else None
    except TemplateError:
        if uses_cloud:
            raise
        return stacks  # A broken file must not stop `cancel` or `show`.
    if definition is None or name is None:
        return stacks
    project = click.get_current_context().meta[_PROJECT] = stacks.project(definition)
    return project.stacks_for(name) if name in project.names else stacks


def not_listed(project: "ProjectStacks[Stacks]", name: str) -> str:
    from difflib import get_close_matches

    guesses = get_close_matches(name, project.names, 1)
    question = f" Did you mean {guesses[0]!r}?" if guesses else ""
    return f"{project.definition.file.path} has no stack named {name}.{question}"


def current_project() -> "ProjectStacks[Stacks] | None":
    """The project file that was found for a command that names a stack."""
    project: ProjectStacks[Stacks] | None = click.get_current_context().meta.get(_PROJECT)
    return project
