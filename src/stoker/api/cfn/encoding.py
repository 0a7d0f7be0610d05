"""CloudFormation's replies: XML with no namespace, or JSON on request."""

import json
import re
from xml.sax.saxutils import escape

from stoker.api.http import ApiRequest, ApiResponse
from stoker.model.values import Value

_AS_JSON = ("TemplateBody", "Metadata")
_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_NOT_IN_TAG = re.compile(r"[^A-Za-z0-9_.-]")


def answer(request: ApiRequest, action: str, result: Value) -> ApiResponse:
    data = {f"{action}Response": {f"{action}Result": result}}
    if request.form.get("ContentType") == "JSON":
        return ApiResponse.json(data)
    return ApiResponse(200, as_xml(data), "application/xml")


def as_xml(data: Value) -> bytes:
    return _content(data).encode()


def _content(value: Value) -> str:
    if isinstance(value, list):
        return "".join(_element("member", item) for item in value)
    if isinstance(value, dict):
        return "".join(_element(key, item) for key, item in value.items())
    return escape(_NOT_IN_XML.sub("\ufffd", str(value)))


def _element(name: str, value: Value) -> str:
    """An output's keys become element names too, and may contain any character."""
    tag = _NOT_IN_TAG.sub(".", name)
    tag = tag if tag[:1].isalpha() else f"_{tag}"
    return f"<{tag}>{_content(json.dumps(value) if name in _AS_JSON else value)}</{tag}>"
