"""One failed attempt at a request, and the exception to raise if there is no retry."""

import math
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from stoker.cloud.error_body import ErrorBody
from stoker.cloud.error_table import ErrorKind, classify
from stoker.cloud.services import ServiceInfo
from stoker.cloud.shown_urls import shown_url
from stoker.model import errors
from stoker.model.clock import now
from stoker.model.cloud import Reply

_LONGEST_MESSAGE = 500
_REQUEST_ID_HEADERS = ("x-openstack-request-id", "x-compute-request-id", "x-trans-id")
_ERRORS: dict[ErrorKind, tuple[type[errors.CloudError], str | None]] = {
    ErrorKind.GONE: (errors.Gone, None),
    ErrorKind.IN_USE: (errors.InUse, None),
    ErrorKind.DUPLICATE: (errors.Duplicate, None),
    ErrorKind.INVALID: (errors.Invalid, None),
    ErrorKind.QUOTA: (
        errors.QuotaExceeded,
        "Free some of the project's quota (`openstack quota show --usage`), or ask for more.",
    ),
    ErrorKind.EXHAUSTED: (
        errors.QuotaExceeded,
        "The cloud has none left to give. Delete some that you do not need, or tell its operator.",
    ),
    ErrorKind.FORBIDDEN: (
        errors.Forbidden,
        "Use credentials with a role that allows this, or ask the cloud's operator.",
    ),
    ErrorKind.NO_TRUST: (errors.Forbidden, None),
    ErrorKind.EXPIRED: (
        errors.AuthenticationFailed,
        "The service refuses a token that Keystone has just issued. Tell the cloud's operator.",
    ),
    ErrorKind.BUSY: (errors.Busy, "Try again once the object has left its pending state."),
    ErrorKind.UNSURE: (errors.Unsure, "Run the command again: Stoker looks before it repeats."),
    ErrorKind.THROTTLED: (
        errors.NotReady,
        "The cloud limits the rate of requests. Try again later.",
    ),
    ErrorKind.NOT_READY: (
        errors.NotReady,
        "The service may be down or starting. Try again, or allow longer with --ready-timeout.",
    ),
}
_REDIRECT = (
    "Stoker follows no redirect to another server or page, because the request holds credentials. "
    "If you trust the new address, put it in `auth_url` or `SERVICE_endpoint_override`."
)
_NO_TRUST = (
    "A `trust+` action or a queue needs a Keystone trust. That takes a user's own unexpired token, "
    "not one from an application credential or another trust. Sign in and update the stack, or use "
    "the policy's alarm_url, which needs no trust."
)
_BARE_404 = (
    "This 404 does not say that an object is missing. The service may be starting or lack this "
    "feature, or its address in the catalog may be wrong. --ready-timeout allows longer."
)


@dataclass(frozen=True, slots=True)
class FailedAttempt:
    kind: ErrorKind
    message: str
    status: int | None = None
    error_type: str = ""
    request_id: str = ""
    retry_after: float = 0.0

    @classmethod
    def of_reply(
        cls, service: ServiceInfo, method: str, path: str, reply: Reply
    ) -> "FailedAttempt":
        body = ErrorBody.of(reply)
        message = body.message
        if reply.status < 400 and "location" in reply.headers:
            message = f"redirected to {shown_url(reply.headers['location'])}"
        return cls(
            classify(service.type, method, path, reply.status, body),
            message if len(message) <= _LONGEST_MESSAGE else message[: _LONGEST_MESSAGE - 1] + "…",
            reply.status,
            body.type,
            request_id(reply),
            _retry_after(reply.headers.get("retry-after", "")),
        )

    @classmethod
    def of_no_reply(cls, error: OSError) -> "FailedAttempt":
        kind = (
            ErrorKind.NOT_READY if isinstance(error, ConnectionRefusedError) else ErrorKind.UNSURE
        )
        return cls(kind, str(error) or "no reply in time")

    def __str__(self) -> str:
        if self.status is None:
            return self.message
        details = ", ".join(filter(None, (f"HTTP {self.status}", self.request_id)))
        return f"{self.message} ({details})" if self.message else details

    def error(self, service: ServiceInfo, prefix: str) -> errors.CloudError:
        error_class, hint = _ERRORS[self.kind]
        if self.kind is ErrorKind.NOT_READY and self.status == 404:
            hint = _BARE_404
        elif self.status and self.status < 400:
            hint = _REDIRECT
        message = f"{prefix[0].upper()}{prefix[1:]}: {self}"
        if self.kind is ErrorKind.NO_TRUST:  # Not a hint, because the API shows no hints.
            message += f". {_NO_TRUST}"
        return error_class(
            message,
            hint=hint,
            service=service.type,
            status=self.status,
            error_type=self.error_type,
            request_id=self.request_id,
        )


def request_id(reply: Reply) -> str:
    return next((reply.headers[name] for name in _REQUEST_ID_HEADERS if name in reply.headers), "")


def _retry_after(value: str) -> float:
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - now()
        except ValueError:
            return 0.0
    return max(0.0, seconds) if math.isfinite(seconds) else 0.0
