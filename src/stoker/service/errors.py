"""Errors with the type names that Heat's clients know."""

from stoker.model.errors import StokerError


class ApiError(StokerError):
    """`kind` is the error's type in Heat's API."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Overtaken(ApiError):
    def __init__(self, stack: str) -> None:
        message = f"Stack {stack} was changed while this request was checked. Send it again."
        super().__init__("ActionInProgress", message)


def missing(entity: str, name: str) -> ApiError:
    return ApiError("EntityNotFound", f"The {entity} ({name}) could not be found.")


def unsupported(feature: str, advice: str = "") -> ApiError:
    return ApiError("NotSupported", f"{feature} is not supported. {advice}".rstrip())


def in_progress(stack: str, action: str) -> ApiError:
    return ApiError(
        "ActionInProgress", f"Stack {stack} already has an action ({action}) in progress."
    )


def over_limit(limit: str, maximum: int, plural: str) -> ApiError:
    message = f"You have reached the maximum {limit}, {maximum}. Please delete some {plural}."
    return ApiError("RequestLimitExceeded", message)


def bad_request(message: str) -> ApiError:
    return ApiError("HTTPBadRequest", message)
