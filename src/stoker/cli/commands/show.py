"""`stoker show`."""

from dataclasses import asdict
from pathlib import Path

import click

from stoker.cli import options
from stoker.cli.context import command_line, run_async, with_stacks
from stoker.cli.terminal import err, out
from stoker.cli.views.stacks import masked, stack_lines
from stoker.stacks import Refused, StackResult, Stacks


@click.command()
@options.optional_name
@options.resource(required=False)
@click.option("--plan", "saved", type=options.FILE, help="Show a saved plan instead.")
@options.plan_format
@click.option("--template", is_flag=True, help="Print its template, exactly as it was given.")
@options.as_json
@with_stacks
def command(
    stacks: Stacks,
    name: str | None,
    resource: str | None,
    saved: Path | None,
    format: str | None,
    template: bool,
    as_json: bool,
) -> None:
    """Show a stack's status, parameters and outputs, with secrets masked.

    With RESOURCE, show that resource's properties, and read its attributes from the cloud.
    """
    if (resource is not None) + (saved is not None) + template > 1:
        raise click.UsageError("Give only one of RESOURCE, --plan and --template.")
    if saved:
        _show_plan(stacks, name, saved, format, as_json)
    elif format:
        raise click.UsageError("--format is for a saved plan, given with --plan.")
    elif name is None:
        raise click.UsageError("Name a stack, or give a saved plan with --plan.")
    elif resource is not None:
        _show_resource(stacks, name, resource, as_json)
    elif template:
        _show_template(stacks, name, as_json)
    else:
        _show_stack(stacks, name, as_json)


def _show_plan(
    stacks: Stacks, name: str | None, saved: Path, format: str | None, as_json: bool
) -> None:
    from stoker.cli.all_stacks import show_plans
    from stoker.cli.plan_output import chosen_format, print_plan

    format = chosen_format(format, as_json)
    text = saved.read_bytes()
    all_plans = stacks.read_all_saved(text)
    if all_plans is not None and name is None:
        show_plans([StackResult(plan.stack, target, plan) for plan, target in all_plans], format)
        return
    plans = {plan.stack: (plan, target) for plan, target in all_plans or [stacks.read_saved(text)]}
    if name is not None and name not in plans:
        message = f"The plan is for {', '.join(plans)}, not for {name}."
        raise Refused(message, hint="Leave the name out.")
    print_plan(*plans[name or next(iter(plans))], format)


def _show_resource(stacks: Stacks, name: str, path: str, as_json: bool) -> None:
    from stoker.cli.views.resource import resource_detail_lines, resource_json

    detail = run_async(lambda: stacks.resource(name, path))
    if as_json:
        out.json(resource_json(detail))
    else:
        out.lines(resource_detail_lines(detail))
    if detail.unread:
        message = f"these are only the attributes that the last run read. {detail.unread}"
        err.line(("warning: ", "warning"), message)


def _show_template(stacks: Stacks, name: str, as_json: bool) -> None:
    source = stacks.source(name)
    if as_json:
        out.json({"name": source.template, "template": source.files[source.template]})
    else:
        out.verbatim(source.files[source.template])


def _show_stack(stacks: Stacks, name: str, as_json: bool) -> None:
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
