"""Refusals that Heat's clients know by name."""

from stoker.model.errors import StokerError


class Fault(StokerError):
    """`kind` is the error's type in Heat's API."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def missing(entity: str, name: str) -> Fault:
    return Fault("EntityNotFound", f"The {entity} ({name}) could not be found.")


def unsupported(what: str, advice: str = "") -> Fault:
    return Fault("NotSupported", f"{what} is not supported. {advice}".rstrip())


def in_progress(stack: str, action: str) -> Fault:
    return Fault("ActionInProgress", f"Stack {stack} already has an action ({action}) in progress.")


def over_limit(limit: str, most: int, things: str) -> Fault:
    message = f"You have reached the maximum {limit}, {most}. Please delete some {things}."
    return Fault("RequestLimitExceeded", message)


def bad_request(message: str) -> Fault:
    return Fault("HTTPBadRequest", message)
