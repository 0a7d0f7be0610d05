"""The one table that says what a refusal means. Status codes alone mislead.

The first row that fits decides. tests/cloud/recordings holds the replies that it was built from.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote

from stoker.cloud.error_body import ErrorBody


class ErrorKind(Enum):
    GONE = auto()
    MISSING = auto()
    """The service says that something does not exist: gone if it is the object addressed."""
    PERHAPS_GONE = auto()
    """The reply cannot be trusted alone, so `proof` looks at the parent."""
    NOT_READY = auto()
    UNSURE = auto()
    BUSY = auto()
    IN_USE = auto()
    DUPLICATE = auto()
    THROTTLED = auto()
    EXPIRED = auto()
    QUOTA = auto()
    FORBIDDEN = auto()
    INVALID = auto()


@dataclass(frozen=True, slots=True)
class ErrorRule:
    """What is left out fits anything. `type` and `method` are regular expressions for the whole
    value; `message` and `path` are searched for. Case does not matter.
    """

    verdict: ErrorKind
    service: str | None = None
    status: int | tuple[int, ...] = ()
    method: str | None = None
    type: str | None = None
    message: str | None = None
    path: str | None = None

    def fits(self, service: str, method: str, path: str, status: int, said: ErrorBody) -> bool:
        statuses = (self.status,) if isinstance(self.status, int) else self.status
        return bool(
            self.service in (None, service)
            and (not statuses or status in statuses)
            and (not self.method or re.fullmatch(self.method, method, re.IGNORECASE))
            and (not self.type or re.fullmatch(self.type, said.type, re.IGNORECASE))
            and (not self.message or re.search(self.message, said.message, re.IGNORECASE))
            and (not self.path or re.search(self.path, path, re.IGNORECASE))
        )


V = ErrorKind

_QUOTA = (
    ErrorRule(V.QUOTA, "network", 409, type="OverQuota"),
    ErrorRule(V.QUOTA, "dns", 413, type="over_quota"),
    ErrorRule(V.QUOTA, "block-storage", 413, message="exceed"),
    ErrorRule(V.QUOTA, "image", 413, message="quota|limit"),
    ErrorRule(V.QUOTA, "load-balancer", 403, message="quota has been met"),
    ErrorRule(V.QUOTA, "key-manager", 403, message="quota has been reached"),
    # Also as one service passes on another's refusal.
    ErrorRule(
        V.QUOTA,
        status=(400, 403, 409, 413),
        message=r"quota (exceeded|reached)|exceeds? (\w+ ){0,3}quota|over ?quota"
        r"|maximum number of [\w ]+ (\(\d+\) )?exceeded|limitexceeded",
    ),
)


_NO_INSTANCE = r"^instance \S+ (could not be found|has no mapping)"

_SERVICES = (
    ErrorRule(V.GONE, "identity", 404, "GET|HEAD", message="token", path="^/auth/tokens$"),
    ErrorRule(V.MISSING, "identity", 404, message="^could not find|not found in group"),
    ErrorRule(V.DUPLICATE, "identity", 409, message="attempting to store|duplicate"),
    ErrorRule(
        V.IN_USE, "identity", 403, "DELETE", message="not a leaf|is enabled|child|has associated"
    ),
    #
    ErrorRule(V.NOT_READY, "network", 404, type="HTTPNotFound"),
    ErrorRule(V.NOT_READY, "network", 404, message="^the resource could not be found"),
    ErrorRule(V.GONE, "network", 404, "PUT", r"\w+NotFound\w*", path="/remove_router_interface$"),
    ErrorRule(V.MISSING, "network", 404, type=r"\w+(NotFound|NotExist)\w*"),
    ErrorRule(V.DUPLICATE, "network", 409, type="(Ip|Mac)Address(InUse|AlreadyAllocated)"),
    ErrorRule(V.IN_USE, "network", 409, type=r"\w*InUse\w*|FloatingIPPortAlreadyAssociated"),
    ErrorRule(V.DUPLICATE, "network", 409, type=r"\w*(Exists|Duplicate)\w*"),
    ErrorRule(V.DUPLICATE, "network", 400, message="router already has a port on subnet"),
    ErrorRule(V.BUSY, "network", 409, type=r"\w*(StateInvalid|InPendingState)\w*"),
    ErrorRule(V.IN_USE, "network", 400, "DELETE", message="in use|existing allocations"),
    #
    # Until a server has been scheduled, all but GET and DELETE of the server itself deny it.
    ErrorRule(V.PERHAPS_GONE, "compute", 404, message=_NO_INSTANCE, path="^/servers/[^/]+/"),
    ErrorRule(V.PERHAPS_GONE, "compute", 404, "PUT", message=_NO_INSTANCE, path="^/servers/"),
    ErrorRule(V.BUSY, "compute", 409, message="while it is in (task_state|vm_state building)"),
    ErrorRule(V.BUSY, "compute", 409, message="is not ready"),
    ErrorRule(V.INVALID, "compute", 409, message="while it is in|is locked"),
    ErrorRule(V.DUPLICATE, "compute", 409, message="already exists"),
    ErrorRule(V.IN_USE, "compute", 409, message="in use"),
    ErrorRule(V.DUPLICATE, "compute", 400, "POST", message="already attached"),
    ErrorRule(V.IN_USE, "compute", 400, "DELETE", message="is not empty"),
    ErrorRule(V.BUSY, "compute", 400, message=r"status is '?(creating|downloading|detaching)"),
    #
    ErrorRule(
        V.IN_USE, "block-storage", 400, "DELETE", message="attached|have snapshots|dependent"
    ),
    ErrorRule(
        V.IN_USE, "block-storage", 400, "DELETE", message="in use|volumes present|associated"
    ),
    ErrorRule(V.IN_USE, "block-storage", 400, "DELETE", message="incremental backups exist"),
    ErrorRule(V.IN_USE, "shared-file-system", 403, "DELETE", message="dependent|status must be"),
    ErrorRule(V.BUSY, "block-storage", 400, "DELETE", message="snapshot status must be"),
    ErrorRule(
        V.BUSY, "block-storage", 400, message=r"status is:? '?(creating|downloading|extending)"
    ),
    ErrorRule(V.DUPLICATE, "block-storage", 409, message="already exists"),
    #
    ErrorRule(
        V.MISSING, "image", 404, message=r"no image found|failed to find|image \S+ not found"
    ),
    ErrorRule(V.PERHAPS_GONE, "image", 404, "DELETE", path="^/images/[^/]+/tags/"),
    ErrorRule(V.DUPLICATE, "image", 409, message="already|duplicate"),
    #
    # Neutron refused the VIP's port, as for an address outside the subnet.
    ErrorRule(
        V.INVALID, "load-balancer", 500, "POST", message="reports error: BadRequestException"
    ),
    ErrorRule(V.BUSY, "load-balancer", 409, message="immutable|invalid state PENDING_"),
    ErrorRule(V.DUPLICATE, "load-balancer", 409, message="already|duplicate|another"),
    ErrorRule(V.IN_USE, "load-balancer", (400, 409), "DELETE", message="children|in use"),
    #
    ErrorRule(V.PERHAPS_GONE, "object-store", 404),
    ErrorRule(V.DUPLICATE, "object-store", 412, "PUT"),
    ErrorRule(V.THROTTLED, "object-store", 498),
    #
    ErrorRule(V.MISSING, "dns", 404, type=r"\w+_not_found"),
    ErrorRule(V.DUPLICATE, "dns", 409, type=r"duplicate\w*"),
    ErrorRule(V.IN_USE, "dns", 400, "DELETE", "zone_has_sub_?zone|zone_has_shares"),
    #
    ErrorRule(V.MISSING, "key-manager", 404, message=r"(^|\s)(secret|container|order|consumer) "),
    #
    # From here to the next gap, rows follow API references, and not recordings.
    ErrorRule(V.MISSING, "alarming", 404, message=r"^alarm \S+ not found"),
    ErrorRule(V.MISSING, "workflow", 404, message=r"not found \["),
    ErrorRule(V.IN_USE, "workflow", 400, "DELETE", message="triggers associated"),
    ErrorRule(
        V.IN_USE, "container-infrastructure-management", 400, "DELETE", message="is referenced"
    ),
    ErrorRule(
        V.BUSY, "container-infrastructure-management", 400, message="status is .*IN_PROGRESS"
    ),
    ErrorRule(V.BUSY, "database", 422, message="not ready|cluster task|not currently available"),
    ErrorRule(V.DUPLICATE, "database", 400, "POST", message="already exists"),
    ErrorRule(V.IN_USE, "database", 403, "DELETE", message="replica"),
    ErrorRule(
        V.BUSY, "application-container", 409, message="in (creating|deleting|rebuilding) state"
    ),
    ErrorRule(V.BUSY, "baremetal", 409, message="is locked by host"),
    ErrorRule(V.IN_USE, "shared-file-system", (400, 403), "DELETE", message="in use"),
    ErrorRule(V.DUPLICATE, "shared-file-system", 400, "POST", message="^share access .* exists"),
    #
    # Nova, Cinder, Manila and Trove. They also use this type, with stock words, for a bad route.
    ErrorRule(
        V.MISSING, status=404, type="itemNotFound", message="^(?!the resource could not be found)"
    ),
)

_STATUSES = (
    ErrorRule(V.EXPIRED, status=401),
    ErrorRule(V.FORBIDDEN, status=403),
    # A gateway such as Envoy also gives these after it has passed the request on.
    ErrorRule(V.UNSURE, status=(408, 503), method="(?!GET|HEAD).*"),
    ErrorRule(V.NOT_READY, status=(404, 408, 503)),
    ErrorRule(V.IN_USE, status=409, method="DELETE"),
    ErrorRule(V.DUPLICATE, status=409, message="already exists|duplicate"),
    ErrorRule(V.THROTTLED, status=429),
    ErrorRule(V.INVALID, status=(501, 505)),
)

_ID = re.compile(r"[0-9a-f]{8}-?(?:[0-9a-f]{4}-?){3}[0-9a-f]{12}", re.IGNORECASE)


def classify(service: str, method: str, path: str, status: int, said: ErrorBody) -> ErrorKind:
    """What a refusal means. The answer is never MISSING."""

    def first(*rows: ErrorRule) -> ErrorKind | None:
        return next((r.verdict for r in rows if r.fits(service, method, path, status, said)), None)

    segments = [unquote(each) for each in path.partition("?")[0].split("/") if each]
    verdict = first(*_QUOTA, *_SERVICES)
    if verdict is None and status == 404 and said.structured:
        # With no row to go by, a service proves that it looked by naming an object.
        words = _without_paths(said.message)
        named = _names_any(words, segments[1:][-1:]) or _ID.search(words)
        verdict = V.MISSING if named else None
    if verdict is V.MISSING:
        return _what_is_missing(method, segments, said)
    return verdict or first(*_STATUSES) or (V.UNSURE if status >= 500 else V.INVALID)


def _what_is_missing(method: str, segments: list[str], said: ErrorBody) -> ErrorKind:
    if _names_any(said.message, segments[1:]):
        return V.GONE
    names_another = _ID.search(said.message)
    if method == "DELETE":
        # Deleting one object can trip over another that vanished meanwhile. That proves nothing.
        return V.NOT_READY if names_another else V.GONE
    if method in ("GET", "HEAD"):
        return V.INVALID if names_another else V.GONE
    # Some services say only what kind of object they missed: "Could not find Zone".
    kinds = [each.removesuffix("s") for each in segments[:-1]]
    return V.GONE if not names_another and _names_any(said.message.lower(), kinds) else V.INVALID


def _names_any(message: str, names: list[str]) -> bool:
    words = _without_paths(message)
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", words) for name in names)


def _without_paths(message: str) -> str:
    """A proxy may quote the URL that it could not route, and the URL holds the ID."""
    return " ".join(word for word in message.split() if "/" not in word)
