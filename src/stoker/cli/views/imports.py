"""What an import from the cloud takes in, and the user's next steps."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby

from stoker.cli.terminal import Line
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines
from stoker.cli.views.text import count, name_list
from stoker.model.imports import Import
from stoker.model.shell import shell_command
from stoker.model.values import Value

_ADDRESSES_PER_COMMAND = 50


def plan_lines(plan: Import) -> Iterator[Line]:
    yield [("To import:", "strong")]
    for type, resources in groupby(plan.resources, key=lambda resource: resource.type):
        yield ["  ", (f"{type}: ", "dim"), name_list([resource.name for resource in resources])]
    for reason, objects in groupby(plan.left_out, key=lambda each: each.reason):
        yield [(f"Left out, because {reason}:", "strong")]
        for kind, alike in groupby(objects, key=lambda each: each.kind):
            yield ["  ", (f"{kind}: ", "dim"), name_list([each.name or each.id for each in alike])]
    yield []
    yield from diagnostic_lines(plan.notes)


def result_lines(plan: Import, check: str, *, dry_run: bool) -> Iterator[Line]:
    """`check` is the command that plans the new stack."""
    resources = count(len(plan.resources), "resource")
    yield [f"Wrote {plan.template} and {plan.environment}."]
    if dry_run:
        yield [f"This was a dry run, so the {resources} did not become a stack."]
        return
    yield [(f"Imported {plan.stack}: {resources}.", "success")]
    yield ["Check that nothing would change: ", (check, "active")]
    if addresses := plan.tofu_addresses:
        yield [("The other tool still has these objects, and can change or destroy them.", "warn")]
        yield ["Delete their blocks from its configuration, and run this, or `terraform`:"]
        for start in range(0, len(addresses), _ADDRESSES_PER_COMMAND):
            chunk = addresses[start : start + _ADDRESSES_PER_COMMAND]
            yield ["  ", (shell_command("tofu state rm", *chunk), "active")]


def import_json(plan: Import, *, dry_run: bool) -> dict[str, Value]:
    return asdict(plan) | {"notes": [*map(diagnostic_json, plan.notes)], "dry_run": dry_run}
