"""A stack's files for a caller with only the reader role: hidden parameters are masked."""

import json

from stoker.model.errors import TemplateError
from stoker.model.masking import stored_secrets
from stoker.model.scrub import is_distinctive, scrub_value, secret_texts
from stoker.model.stack import Source
from stoker.model.values import MASK, Value
from stoker.service import request_inputs
from stoker.service.app import ServiceApp
from stoker.service.stack_refs import StackRef
from stoker.template import read_data
from stoker.template.parser import VERSION_KEYS

_DIALECTS = (("hidden", "default"), ("NoEcho", "Default"))


def template(app: ServiceApp, ref: StackRef, data: dict[str, Value]) -> dict[str, Value]:
    masked = dict(_without_hidden_defaults(data))
    if ref.holder is None:
        return masked
    # A function may have put a secret into the text of a nested template.
    stack_id = ref.stack.id
    secrets = stored_secrets(app.store.detail(stack_id), app.store.instances(stack_id))
    return dict(scrub_value(masked, secrets))


def properties(app: ServiceApp, ref: StackRef, displayed: Value) -> Value:
    """Earlier versions stored the keys of a secret map without a secret mark."""
    secrets = secret_texts([app.store.detail(ref.stack.id).parameters])
    return scrub_value(_without_hidden_defaults(displayed), set(filter(is_distinctive, secrets)))


def files(source: Source) -> dict[str, str]:
    """An environment that sets parameters is left out. A template may lose its layout."""
    return {
        name: _masked_text(text)
        for name, text in request_inputs.own_files(source).items()
        if not request_inputs.sets_parameters(text)
    }


def _without_hidden_defaults(value: Value) -> Value:
    """Templates are found at any depth, since a property may hold a template's text."""
    if isinstance(value, str):
        return _masked_text(value)
    if isinstance(value, list):
        return [_without_hidden_defaults(item) for item in value]
    if not isinstance(value, dict):
        return value
    masked = {key: _without_hidden_defaults(item) for key, item in value.items()}
    for hidden, default in _DIALECTS:
        is_hidden = str(value.get(hidden) or False).lower() not in ("false", "0", "no", "off")
        if is_hidden and value.get(default) not in (None, ""):
            masked[default] = MASK
    return masked


def _masked_text(text: str) -> str:
    if not any(key in text for key in VERSION_KEYS) or not any(h in text for h, _ in _DIALECTS):
        return text
    try:
        data = read_data(text, request_inputs.TEMPLATE)
    except TemplateError:
        return MASK
    masked = _without_hidden_defaults(data) if isinstance(data, dict) else data
    return text if masked == data else json.dumps(masked, indent=2)
