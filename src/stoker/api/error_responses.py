"""Turns each error into the status, type and body that Heat's clients expect."""

from http import HTTPStatus

from stoker.api import template_errors
from stoker.api.cfn.encoding import as_xml
from stoker.api.http import ApiResponse
from stoker.model import errors
from stoker.service.errors import ApiError

_STATUSES = {
    **dict.fromkeys(["EntityNotFound", "NotFound", "ResourceNotFound", "HTTPNotFound"], 404),
    **dict.fromkeys(["Forbidden", "HTTPForbidden", "SignatureDoesNotMatch"], 403),
    **dict.fromkeys(["ActionInProgress", "StackExists", "StackProtected"], 409),
    "ResourceNotAvailable": 404,
    "StackInUse": 409,
    "HTTPUnauthorized": 401,
    "HTTPMethodNotAllowed": 405,
    "HTTPRequestTimeout": 408,
    "HTTPRequestEntityTooLarge": 413,
    "TooManyRequests": 429,
    "InternalError": 500,
    "HTTPServiceUnavailable": 503,
}
"""Any other type is a 400."""
_ERROR_TYPES: list[tuple[type | tuple[type, ...], str]] = [
    (errors.NotFound, "NotFound"),
    (errors.AuthenticationFailed, "HTTPUnauthorized"),
    (errors.Forbidden, "Forbidden"),
    (errors.StackExists, "StackExists"),
    (errors.StackBusy, "ActionInProgress"),
    ((errors.NotReady, errors.Unsure, errors.Busy), "HTTPServiceUnavailable"),
]
_CFN_CODES = {
    "StackExists": (400, "AlreadyExists"),
    "ActionInProgress": (400, "InvalidAction"),
    "TooManyRequests": (400, "Throttling"),
    "HTTPUnauthorized": (403, "MissingAuthenticationToken"),
    "SignatureDoesNotMatch": (403, "SignatureDoesNotMatch"),
    **dict.fromkeys(["Forbidden", "HTTPForbidden"], (403, "AccessDenied")),
    "HTTPNotFound": (404, "MalformedQueryString"),
    "HTTPRequestEntityTooLarge": (413, "RequestLimitExceeded"),
    "InternalError": (500, "InternalFailure"),
    "HTTPServiceUnavailable": (503, "ServiceUnavailable"),
    **{
        code: (400, code)
        for code in (
            *("InvalidAction", "MissingAction", "MissingParameter"),
            *("InvalidParameterCombination", "RequestLimitExceeded"),
        )
    },
}


def as_api_error(error: errors.StokerError) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, errors.TemplateError):
        return template_errors.as_api_error(error)
    if isinstance(error, errors.StateError):
        # The original message names the database, which only the operator should see.
        return ApiError("HTTPServiceUnavailable", "The service cannot use its database.")
    kind = next((kind for classes, kind in _ERROR_TYPES if isinstance(error, classes)), "Invalid")
    return ApiError(kind, " ".join(filter(None, [error.message, error.hint])))


def native_reply(error: ApiError) -> ApiResponse:
    status = HTTPStatus(_STATUSES.get(error.kind, 400))
    detail = {"type": error.kind, "traceback": None, "message": error.message}
    summary = {"code": status.value, "title": status.phrase}
    if status is HTTPStatus.UNAUTHORIZED:
        return ApiResponse.json({"error": {**summary, "message": error.message}}, status)
    headers = {"Retry-After": "5"} if status in (429, 503) else {}
    body = {**summary, "explanation": status.description, "error": detail}
    return ApiResponse.json(body, status, **headers)


def cfn_reply(error: ApiError) -> ApiResponse:
    status, code = _CFN_CODES.get(error.kind, (400, "InvalidParameterValue"))
    side = "Server" if status >= 500 else "Sender"
    detail = {"Type": side, "Code": code, "Message": error.message}
    return ApiResponse(status, as_xml({"ErrorResponse": {"Error": detail}}), "application/xml")
