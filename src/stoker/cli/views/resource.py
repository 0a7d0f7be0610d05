"""Formats one resource, with its properties and attributes."""

from collections.abc import Iterator
from dataclasses import asdict

from stoker.cli.terminal import Line
from stoker.cli.views.text import local_time, pairs, state_span
from stoker.model.values import Value
from stoker.report.values import without_unset, yaml_like_lines
from stoker.stacks import ResourceDetail


def resource_json(detail: ResourceDetail) -> dict[str, Value]:
    fields = asdict(detail)
    return {**fields.pop("info"), **fields}


def resource_detail_lines(detail: ResourceDetail) -> Iterator[Line]:
    info = detail.info
    yield [(info.path, "strong"), "  ", state_span(info.resource_status)]
    facts = {
        "Reason": info.resource_status_reason if "FAILED" in info.resource_status else "",
        "Type": info.resource_type,
        "ID": info.physical_resource_id,
        "Created": local_time(info.creation_time),
        "Updated": local_time(info.updated_time),
        "Required by": ", ".join(info.required_by),
    }
    yield from pairs([(label, text) for label, text in facts.items() if text], "  ")
    sections = {
        "Properties": detail.properties,
        "Metadata": detail.metadata,
        "Attributes": detail.attributes,
    }
    for title, values in sections.items():
        if values := without_unset(values):
            yield from [[], [(title, "strong")]]
            yield from (["  ", line] for line in yaml_like_lines(values))
