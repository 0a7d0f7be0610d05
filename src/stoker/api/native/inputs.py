"""Reads the body of a create, an update, a preview or a validation."""

from dataclasses import replace

from stoker.api.http import JsonBody, UserCall, boolean, count, storable
from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.service import accept
from stoker.service.errors import bad_request
from stoker.service.language import read_data
from stoker.service.nested_updates import source_with_update
from stoker.service.request_inputs import RequestInputs, source_of
from stoker.service.stack_refs import StackRef

_MAX_TAG_LENGTH = 80
_MAX_TAGS = 100


def stack_name(call: UserCall) -> str:
    if (name := call.request.document.typed("stack_name", str)) is None:
        raise bad_request("No stack name specified")
    return str(name)


def source(call: UserCall, ref: StackRef | None = None, adopting: JsonBody | None = None) -> Source:
    """With PATCH, the stack `ref` supplies the inputs that are not given."""
    body = call.request.document
    given = RequestInputs(
        template=body.typed("template", str, dict),
        template_url=body.typed("template_url", str),
        environment=body.typed("environment", str, dict),
        environment_files=body.strings("environment_files"),
        files=body.typed("files", dict) or {},
        files_container=body.typed("files_container", str),
        parameters=body.typed("parameters", dict) or {},
        existing=call.request.method == "PATCH",
        cleared=body.strings("clear_parameters"),
    )
    if adopting is not None:
        given = replace(
            given,
            template=adopting.typed("template", dict),
            files={**(adopting.typed("files", dict) or {}), **given.files},
            base_environment=adopting.typed("environment", dict),
        )
    if ref and ref.holder and (root := accept.source_to_build_on(call.app, ref)):
        return source_with_update(call.app, ref, root, given)
    earlier = accept.source_to_build_on(call.app, ref) if ref and given.existing else None
    return source_of(call.app, call.caller, given, earlier)


def options(call: UserCall) -> accept.RunOptions:
    body = call.request.document
    disable_rollback, converge = body.get("disable_rollback"), body.get("converge")
    if converge is not None and call.request.method == "POST":
        raise bad_request(
            "converge flag only supported in stack update (or update preview) request."
        )
    tags = _tags(body)
    return accept.RunOptions(
        timeout_mins=count("timeout_mins", body.get("timeout_mins") or 0) or None,
        disable_rollback=None
        if disable_rollback is None
        else boolean("disable_rollback", disable_rollback),
        tags=tags if call.request.method == "PATCH" else tags or [],
        repair=converge is not None and boolean("converge", converge),
    )


def adopt_data(call: UserCall) -> JsonBody | None:
    data: Value = call.request.document.typed("adopt_stack_data", str, dict)
    if data is None:
        return None
    try:
        data = storable(read_data(data, "adopt_stack_data")) if isinstance(data, str) else data
    except TemplateError as error:
        raise bad_request(f"Invalid adopt data: {error.message}") from None
    if not isinstance(data, dict) or not isinstance(data.get("template"), dict):
        raise bad_request("Invalid adopt data: it has no template.")
    return JsonBody(data)


def _tags(body: JsonBody) -> list[str] | None:
    given = body.typed("tags", str, list)
    if given is None:
        return None
    tags = given.split(",") if isinstance(given, str) else body.strings("tags")
    if len(tags) > _MAX_TAGS:
        raise bad_request(f"A stack has at most {_MAX_TAGS} tags.")
    for tag in tags:
        if len(tag) > _MAX_TAG_LENGTH:
            raise bad_request(f'Invalid tag, "{tag}" is longer than {_MAX_TAG_LENGTH} characters')
        if "," in tag:
            raise bad_request(f'Invalid tag, "{tag}" contains a comma')
    return list(dict.fromkeys(filter(None, tags)))
