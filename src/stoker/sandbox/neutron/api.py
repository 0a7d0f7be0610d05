"""Neutron's errors, with the types and messages that clients match."""

from stoker.sandbox.core import Refusal, Service

_GENERIC = {
    400: "HTTPBadRequest",
    403: "PolicyNotAuthorized",
    404: "HTTPNotFound",
    405: "HTTPMethodNotAllowed",
}


def error(status: int, type: str, message: str) -> Refusal:
    return Refusal(status, {"NeutronError": {"type": type, "message": message, "detail": ""}})


def malformed(message: str) -> Refusal:
    return error(400, "HTTPBadRequest", message)


def invalid(message: str) -> Refusal:
    return error(400, "InvalidInput", f"Invalid input for operation: {message}.")


def bad_request(resource: str, message: str) -> Refusal:
    return error(400, "BadRequest", f"Bad {resource} request: {message}.")


def forbidden(action: str, attribute: str | None = None) -> Refusal:
    rule = f"(rule:{action} and rule:{action}:{attribute})" if attribute else f"rule:{action}"
    return error(403, "PolicyNotAuthorized", f"{rule} is disallowed by policy")


service = Service("network", error=lambda status, message: error(status, _GENERIC[status], message))
