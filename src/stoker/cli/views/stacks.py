"""Formats stacks, and their resources, outputs and events."""

from collections.abc import Iterator, Sequence

from stoker.cli.terminal import Line, Span
from stoker.cli.views.text import (
    bare,
    iso_time,
    local_time,
    one_line,
    padded,
    pairs,
    state_span,
    table,
)
from stoker.model.values import MASK, Value
from stoker.stacks import Event, OutputInfo, ResourceInfo, StackInfo

_LONGEST_STATE = len("CREATE_IN_PROGRESS")


def listing_lines(stacks: Sequence[StackInfo]) -> Iterator[Line]:
    rows: list[Line] = [
        [
            (stack.stack_name, "strong"),
            _status(stack),
            stack.cloud,
            stack.project,
            stack.region,
            (local_time(stack.deletion_time or stack.updated_time or stack.creation_time), "dim"),
        ]
        for stack in stacks
    ]
    return table(["NAME", "STATUS", "CLOUD", "PROJECT", "REGION", "CHANGED"], rows)


def stack_lines(stack: StackInfo, outputs: Sequence[OutputInfo]) -> Iterator[Line]:
    yield [(stack.stack_name, "strong"), "  ", _status(stack)]
    facts = {
        "Reason": "" if stack.stack_status.endswith("COMPLETE") else stack.stack_status_reason,
        "Runner": stack.runner or "",
        "Description": stack.description.strip(),
        "ID": stack.id,
        "Cloud": stack.cloud,
        "Project": f"{stack.project} ({stack.project_id})",
        "Region": stack.region,
        "Created": local_time(stack.creation_time),
        "Updated": local_time(stack.updated_time),
        "Tags": ", ".join(stack.tags),
        "Protected": ", ".join(path or "the whole stack" for path in stack.protected),
    }
    yield from pairs([(label, text) for label, text in facts.items() if text], "  ")
    given = [
        (k, bare(v)) for k, v in stack.parameters.items() if not k.startswith(("OS::", "AWS::"))
    ]
    if given:
        yield from [[], [("Parameters", "strong")], *pairs(given, "  ")]
    if outputs:
        yield from [[], [("Outputs", "strong")], *output_lines(outputs, indent="  ")]


def masked(output: OutputInfo) -> Value:
    return MASK if output.secret else output.value


def output_lines(outputs: Sequence[OutputInfo], *, indent: str = "") -> Iterator[Line]:
    def shown(output: OutputInfo) -> Span:
        if output.error:
            return f"failed: {output.error}", "bad"
        return bare(masked(output))

    return pairs([(output.name, shown(output)) for output in outputs], indent)


def resource_lines(resources: Sequence[ResourceInfo]) -> Iterator[Line]:
    rows: list[Line] = [
        [
            (resource.path, "strong"),
            resource.resource_type,
            _resource_status(resource),
            (resource.physical_resource_id, "dim"),
            one_line(resource.resource_status_reason)
            if "FAILED" in resource.resource_status
            else "",
        ]
        for resource in resources
    ]
    return table(["RESOURCE", "TYPE", "STATUS", "ID", "REASON"], rows)


def event_line(stack: str, event: Event, columns: int) -> Line:
    name = (event.path or stack, "strong" if event.about_stack else "")
    moment = (local_time(iso_time(event.time)) + "  ", "dim")
    if not is_informative(event.reason):
        return [moment, *padded(name, columns), state_span(event.state)]
    state = padded(state_span(event.state), _LONGEST_STATE)
    return [moment, *padded(name, columns), *state, one_line(event.reason)]


def event_json(stack: str, event: Event) -> dict[str, Value]:
    return {
        "sequence": event.sequence,
        "event_time": iso_time(event.time),
        "path": event.path,
        "resource_name": event.path.rpartition("/")[2] or stack,
        "resource_type": event.type,
        "resource_status": event.state,
        "resource_status_reason": event.reason,
        "physical_resource_id": event.physical_id,
        "about_stack": event.about_stack,
    }


def is_informative(reason: str) -> bool:
    """Whether a reason is worth showing. "state changed" is only filler for Heat's clients."""
    return reason not in ("", "state changed")


def _status(stack: StackInfo) -> Span:
    if stack.interrupted:
        return f"{stack.stack_status} (interrupted)", "warn"
    return state_span(stack.stack_status)


def _resource_status(resource: ResourceInfo) -> Span:
    if resource.paused_at:
        return f"paused at {resource.paused_at}", "warn"
    if resource.resource_status == "INIT_COMPLETE":
        return resource.resource_status, "dim"
    return state_span(resource.resource_status)
