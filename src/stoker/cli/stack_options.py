"""The options with which `plan` and `up` describe the desired stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from stoker.cli import options
from stoker.cli.project import current_project, not_listed
from stoker.stacks import Options, Source, Stacks

stack_options = options.together(
    options.template,
    options.inputs,
    click.option(
        "--existing",
        is_flag=True,
        help="Keep the stack's template, environments and parameters, where none is given.",
    ),
    click.option(
        "--reset-inputs",
        is_flag=True,
        help="Drop the last run's environments and parameters that are not given again.",
    ),
    options.resources("--only", "Change only this resource and its dependencies."),
    options.resources("--replace", "Replace this resource, even if it has not changed."),
    click.option("--repair", is_flag=True, help="Also undo changes made by hand."),
    click.option("--no-refresh", is_flag=True, help="Trust the state, and do not read the cloud."),
    click.option("--tag", "tags", metavar="TAG", multiple=True, help="Set the stack's tags."),
    options.strict,
)


FOR_ONE_STACK = (
    *("--template", "--environment", "--parameter", "--parameter-file"),
    *("--existing", "--only", "--replace", "--report"),
)


@dataclass(frozen=True, slots=True)
class StackOptions:
    template: str | None
    environments: Sequence[str]
    parameters: dict[str, str]
    existing: bool
    reset_inputs: bool
    only: Sequence[str]
    replace: Sequence[str]
    repair: bool
    no_refresh: bool
    tags: Sequence[str]
    strict: bool

    def __post_init__(self) -> None:
        if self.existing and self.reset_inputs:
            raise click.UsageError(
                "--existing keeps the earlier inputs and --reset-inputs drops them. Give only one."
            )
        if self.repair and self.no_refresh:
            raise click.UsageError(
                "--repair reads the cloud and --no-refresh does not. Give only one."
            )

    async def source(self, stacks: Stacks, name: str) -> Source:
        project, inputs = current_project(), (self.template, self.environments, self.parameters)
        if project and name in project.names:
            stored = stacks.source(name) if self.existing else None
            return await project.gather(name, *inputs, existing=stored)
        if self.template is None and not self.existing:
            if Path(name).is_file():
                raise click.UsageError(f"Name the stack, then give the template: NAME -t {name}")
            advice = "Give a template with -t, or keep the stack's with --existing."
            raise click.UsageError(f"{not_listed(project, name)} {advice}" if project else advice)
        earlier = name if self.existing else None
        return stacks.gather(*inputs, existing=earlier)

    def options(self, *, rollback: bool = False) -> Options:
        return Options(
            only=self.only,
            replace=self.replace,
            repair=self.repair,
            refresh=not self.no_refresh,
            strict=self.strict,
            tags=self.tags or None,
            rollback=rollback,
            reset_inputs=self.reset_inputs,
        )
