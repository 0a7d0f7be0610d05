"""Classifies error replies with a table of rules, because status codes alone are misleading.

The first matching rule decides. tests/cloud/recordings holds the replies that the rules are based
on.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote

from stoker.cloud.error_body import ErrorBody


class ErrorKind(Enum):
    GONE = auto()
    MISSING = auto()
    """Something does not exist. This becomes GONE if it is the object that was addressed."""
    PERHAPS_GONE = auto()
    """The reply alone proves nothing, so `not_found.is_gone` reads the parent object."""
    NOT_READY = auto()
    UNSURE = auto()
    BUSY = auto()
    IN_USE = auto()
    DUPLICATE = auto()
    THROTTLED = auto()
    EXPIRED = auto()
    QUOTA = auto()
    EXHAUSTED = auto()
    """The cloud itself has run out of something, whatever the project's quota."""
    FORBIDDEN = auto()
    NO_TRUST = auto()
    """The service needs a trust from the request's token, and Keystone refused to create it."""
    INVALID = auto()


@dataclass(frozen=True, slots=True)
class ErrorRule:
    """A field that is not set matches anything.

    `type` and `method` are regular expressions for the whole value. `message` and `path` are
    searched for. Case is ignored.
    """

    kind: ErrorKind
    service: str | None = None
    status: int | tuple[int, ...] = ()
    method: str | None = None
    type: str | None = None
    message: str | None = None
    path: str | None = None

    def matches(self, service: str, method: str, path: str, status: int, body: ErrorBody) -> bool:
        statuses = (self.status,) if isinstance(self.status, int) else self.status
        return bool(
            self.service in (None, service)
            and (not statuses or status in statuses)
            and (not self.method or re.fullmatch(self.method, method, re.IGNORECASE))
            and (not self.type or re.fullmatch(self.type, body.type, re.IGNORECASE))
            and (not self.message or re.search(self.message, body.message, re.IGNORECASE))
            and (not self.path or re.search(self.path, path, re.IGNORECASE))
        )


_QUOTA = (
    ErrorRule(ErrorKind.QUOTA, "network", 409, type="OverQuota"),
    ErrorRule(ErrorKind.QUOTA, "dns", 413, type="over_quota"),
    ErrorRule(ErrorKind.QUOTA, "block-storage", 413, message="exceed"),
    ErrorRule(ErrorKind.QUOTA, "image", 413, message="quota|limit"),
    ErrorRule(ErrorKind.QUOTA, "load-balancer", 403, message="quota has been met"),
    ErrorRule(ErrorKind.QUOTA, "key-manager", 403, message="quota has been reached"),
    # Also matches when one service relays another's quota error.
    ErrorRule(
        ErrorKind.QUOTA,
        status=(400, 403, 409, 413),
        message=r"quota (exceeded|reached)|exceeds? (\w+ ){0,3}quota|over ?quota"
        r"|maximum number of [\w ]+ (\(\d+\) )?exceeded|limitexceeded",
    ),
)


_NO_INSTANCE = r"^instance \S+ (could not be found|has no mapping)"

_SERVICES = (
    ErrorRule(ErrorKind.GONE, "identity", 404, "GET|HEAD", message="token", path="^/auth/tokens$"),
    ErrorRule(ErrorKind.MISSING, "identity", 404, message="^could not find|not found in group"),
    ErrorRule(ErrorKind.DUPLICATE, "identity", 409, message="attempting to store|duplicate"),
    ErrorRule(
        ErrorKind.IN_USE,
        "identity",
        403,
        "DELETE",
        message="not a leaf|is enabled|child|has associated",
    ),
    #
    ErrorRule(ErrorKind.EXHAUSTED, "network", 503, type="NoNetworkAvailable|ResourceExhausted"),
    ErrorRule(ErrorKind.NOT_READY, "network", 404, type="HTTPNotFound"),
    ErrorRule(ErrorKind.NOT_READY, "network", 404, message="^the resource could not be found"),
    ErrorRule(
        ErrorKind.GONE, "network", 404, "PUT", r"\w+NotFound\w*", path="/remove_router_interface$"
    ),
    ErrorRule(ErrorKind.MISSING, "network", 404, type=r"\w+(NotFound|NotExist)\w*"),
    ErrorRule(ErrorKind.DUPLICATE, "network", 409, type="(Ip|Mac)Address(InUse|AlreadyAllocated)"),
    ErrorRule(
        ErrorKind.IN_USE, "network", 409, type=r"\w*InUse\w*|FloatingIPPortAlreadyAssociated"
    ),
    ErrorRule(ErrorKind.DUPLICATE, "network", 409, type=r"\w*(Exists|Duplicate)\w*"),
    ErrorRule(ErrorKind.DUPLICATE, "network", 400, message="router already has a port on subnet"),
    ErrorRule(ErrorKind.BUSY, "network", 409, type=r"\w*(StateInvalid|InPendingState)\w*"),
    ErrorRule(ErrorKind.IN_USE, "network", 400, "DELETE", message="in use|existing allocations"),
    #
    # Until a server is scheduled, every request but its own GET and DELETE gives 404.
    ErrorRule(
        ErrorKind.PERHAPS_GONE, "compute", 404, message=_NO_INSTANCE, path="^/servers/[^/]+/"
    ),
    ErrorRule(
        ErrorKind.PERHAPS_GONE, "compute", 404, "PUT", message=_NO_INSTANCE, path="^/servers/"
    ),
    ErrorRule(
        ErrorKind.BUSY, "compute", 409, message="while it is in (task_state|vm_state building)"
    ),
    ErrorRule(ErrorKind.BUSY, "compute", 409, message="is not ready"),
    ErrorRule(ErrorKind.INVALID, "compute", 409, message="while it is in|is locked"),
    ErrorRule(ErrorKind.DUPLICATE, "compute", 409, message="already exists"),
    ErrorRule(ErrorKind.IN_USE, "compute", 409, message="in use"),
    ErrorRule(ErrorKind.DUPLICATE, "compute", 400, "POST", message="already attached"),
    ErrorRule(ErrorKind.IN_USE, "compute", 400, "DELETE", message="is not empty"),
    ErrorRule(
        ErrorKind.BUSY, "compute", 400, message=r"status is '?(creating|downloading|detaching)"
    ),
    #
    ErrorRule(
        ErrorKind.IN_USE,
        "block-storage",
        400,
        "DELETE",
        message="attached|have snapshots|dependent",
    ),
    ErrorRule(
        ErrorKind.IN_USE,
        "block-storage",
        400,
        "DELETE",
        message="in use|volumes present|associated",
    ),
    ErrorRule(
        ErrorKind.IN_USE, "block-storage", 400, "DELETE", message="incremental backups exist"
    ),
    ErrorRule(
        ErrorKind.IN_USE, "shared-file-system", 403, "DELETE", message="dependent|status must be"
    ),
    ErrorRule(ErrorKind.BUSY, "block-storage", 400, "DELETE", message="snapshot status must be"),
    ErrorRule(
        ErrorKind.BUSY,
        "block-storage",
        400,
        message=r"status is:? '?(creating|downloading|extending)",
    ),
    ErrorRule(ErrorKind.DUPLICATE, "block-storage", 409, message="already exists"),
    #
    ErrorRule(
        ErrorKind.MISSING,
        "image",
        404,
        message=r"no image found|failed to find|image \S+ not found",
    ),
    ErrorRule(ErrorKind.PERHAPS_GONE, "image", 404, "DELETE", path="^/images/[^/]+/tags/"),
    ErrorRule(ErrorKind.DUPLICATE, "image", 409, message="already|duplicate"),
    #
    # Neutron refused the VIP's port, as for an address outside the subnet.
    ErrorRule(
        ErrorKind.INVALID,
        "load-balancer",
        500,
        "POST",
        message="reports error: BadRequestException",
    ),
    ErrorRule(ErrorKind.BUSY, "load-balancer", 409, message="immutable|invalid state PENDING_"),
    ErrorRule(ErrorKind.DUPLICATE, "load-balancer", 409, message="already|duplicate|another"),
    ErrorRule(ErrorKind.IN_USE, "load-balancer", (400, 409), "DELETE", message="children|in use"),
    #
    ErrorRule(ErrorKind.PERHAPS_GONE, "object-store", 404),
    # Ceph's gateway creates a project's account on first use, and concurrent requests collide.
    ErrorRule(ErrorKind.NOT_READY, "object-store", 409, "GET"),
    ErrorRule(ErrorKind.NOT_READY, "object-store", 409, "HEAD"),
    ErrorRule(ErrorKind.DUPLICATE, "object-store", 412, "PUT"),
    ErrorRule(ErrorKind.THROTTLED, "object-store", 498),
    #
    ErrorRule(ErrorKind.MISSING, "dns", 404, type=r"\w+_not_found"),
    ErrorRule(ErrorKind.DUPLICATE, "dns", 409, type=r"duplicate\w*"),
    ErrorRule(ErrorKind.IN_USE, "dns", 400, "DELETE", "zone_has_sub_?zone|zone_has_shares"),
    #
    ErrorRule(
        ErrorKind.MISSING, "key-manager", 404, message=r"(^|\s)(secret|container|order|consumer) "
    ),
    #
    ErrorRule(
        ErrorKind.PERHAPS_GONE,
        "shared-file-system",
        404,
        type="itemNotFound",
        message="^the resource could not be found",
        path="^/[^/]+/[^/]",
    ),
    ErrorRule(ErrorKind.INVALID, "shared-file-system", 403, message="share network is used"),
    ErrorRule(ErrorKind.FORBIDDEN, "alarming", 401, message="not authorized to (create|access)"),
    #
    # The rules in this block follow API references, not recordings.
    # Aodh relays Keystone's refusal of a trust as its own failure, before it stores anything.
    ErrorRule(ErrorKind.EXPIRED, "alarming", 500, "POST|PUT", message=r"\(HTTP 401\)"),
    ErrorRule(ErrorKind.NO_TRUST, "alarming", 500, "POST|PUT", message=r"\(HTTP 403\)"),
    ErrorRule(ErrorKind.MISSING, "alarming", 404, message=r"^alarm \S+ not found"),
    ErrorRule(ErrorKind.MISSING, "workflow", 404, message=r"not found \["),
    ErrorRule(ErrorKind.IN_USE, "workflow", 400, "DELETE", message="triggers associated"),
    ErrorRule(
        ErrorKind.IN_USE,
        "container-infrastructure-management",
        400,
        "DELETE",
        message="is referenced",
    ),
    ErrorRule(
        ErrorKind.BUSY,
        "container-infrastructure-management",
        400,
        message="status is .*IN_PROGRESS",
    ),
    ErrorRule(
        ErrorKind.BUSY, "database", 422, message="not ready|cluster task|not currently available"
    ),
    ErrorRule(ErrorKind.DUPLICATE, "database", 400, "POST", message="already exists"),
    ErrorRule(ErrorKind.IN_USE, "database", 403, "DELETE", message="replica"),
    ErrorRule(
        ErrorKind.BUSY,
        "application-container",
        409,
        message="in (creating|deleting|rebuilding|paused|restarting) state",
    ),
    ErrorRule(ErrorKind.BUSY, "baremetal", 409, message="is locked by host"),
    ErrorRule(ErrorKind.IN_USE, "shared-file-system", (400, 403), "DELETE", message="in use"),
    ErrorRule(
        ErrorKind.DUPLICATE, "shared-file-system", 400, "POST", message="^share access .* exists"
    ),
    #
    # Nova, Cinder, Manila and Trove. They also use this type, with a generic message, for a bad
    # route.
    ErrorRule(
        ErrorKind.MISSING,
        status=404,
        type="itemNotFound",
        message="^(?!the resource could not be found)",
    ),
)

_STATUSES = (
    ErrorRule(ErrorKind.EXPIRED, status=401),
    ErrorRule(ErrorKind.FORBIDDEN, status=403),
    # A gateway such as Envoy also gives these after it has passed the request on.
    ErrorRule(ErrorKind.UNSURE, status=(408, 503), method="(?!GET|HEAD).*"),
    ErrorRule(ErrorKind.NOT_READY, status=(404, 408, 503)),
    ErrorRule(ErrorKind.IN_USE, status=409, method="DELETE"),
    ErrorRule(ErrorKind.DUPLICATE, status=409, message="already exists|duplicate"),
    ErrorRule(ErrorKind.THROTTLED, status=429),
    ErrorRule(ErrorKind.INVALID, status=(501, 505)),
)

_ID = re.compile(r"[0-9a-f]{8}-?(?:[0-9a-f]{4}-?){3}[0-9a-f]{12}", re.IGNORECASE)


def classify(service: str, method: str, path: str, status: int, body: ErrorBody) -> ErrorKind:
    """Classify an error reply. The result is never MISSING."""

    def first(*rules: ErrorRule) -> ErrorKind | None:
        return next(
            (rule.kind for rule in rules if rule.matches(service, method, path, status, body)), None
        )

    segments = [unquote(segment) for segment in path.partition("?")[0].split("/") if segment]
    kind = first(*_QUOTA, *_SERVICES)
    if kind is None and status == 404 and body.structured:
        # If no rule matches, a 404 counts as the service's own only if it names an object.
        words = _without_paths(body.message)
        named = _names_any(words, segments[1:][-1:]) or _ID.search(words)
        kind = ErrorKind.MISSING if named else None
    if kind is ErrorKind.MISSING:
        return _classify_missing(method, segments, body)
    return kind or first(*_STATUSES) or (ErrorKind.UNSURE if status >= 500 else ErrorKind.INVALID)


def _classify_missing(method: str, segments: list[str], body: ErrorBody) -> ErrorKind:
    if _names_any(body.message, segments[1:]):
        return ErrorKind.GONE
    names_another = _ID.search(body.message)
    if method == "DELETE":
        # A delete can fail on another object that has just disappeared. That proves nothing.
        return ErrorKind.NOT_READY if names_another else ErrorKind.GONE
    if method in ("GET", "HEAD"):
        return ErrorKind.INVALID if names_another else ErrorKind.GONE
    # Some services name only the kind of object: "Could not find Zone".
    kinds = [segment.removesuffix("s") for segment in segments[:-1]]
    return (
        ErrorKind.GONE
        if not names_another and _names_any(body.message.lower(), kinds)
        else ErrorKind.INVALID
    )


def _names_any(message: str, names: list[str]) -> bool:
    words = _without_paths(message)
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", words) for name in names)


def _without_paths(message: str) -> str:
    """A proxy may quote the URL that it could not route, and the URL holds the ID."""
    return " ".join(word for word in message.split() if "/" not in word)
