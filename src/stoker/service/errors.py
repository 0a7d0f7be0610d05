"""Refusals that Heat's clients know by name."""

from stoker.model.errors import StokerError


class ApiError(StokerError):
    """`kind` is the error's type in Heat's API."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def missing(entity: str, name: str) -> ApiError:
    return ApiError("EntityNotFound", f"The {entity} ({name}) could not be found.")


def unsupported(what: str, advice: str = "") -> ApiError:
    return ApiError("NotSupported", f"{what} is not supported. {advice}".rstrip())


def in_progress(stack: str, action: str) -> ApiError:
    return ApiError(
        "ActionInProgress", f"Stack {stack} already has an action ({action}) in progress."
    )


def over_limit(limit: str, most: int, things: str) -> ApiError:
    message = f"You have reached the maximum {limit}, {most}. Please delete some {things}."
    return ApiError("RequestLimitExceeded", message)


def bad_request(message: str) -> ApiError:
    return ApiError("HTTPBadRequest", message)
