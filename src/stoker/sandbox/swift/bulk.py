"""Writes to an account: its metadata, and deleting many objects in one request."""

from http import HTTPStatus
from urllib.parse import quote, unquote

from stoker.sandbox.core import Json, Refusal, Request
from stoker.sandbox.swift.access import authorise
from stoker.sandbox.swift.api import (
    MAX_BULK_DELETES,
    MAX_FAILED_DELETES,
    account_headers,
    error,
    merge_headers,
    service,
)


@service.route("POST", "/v1/{account}", public=True)
@service.route("DELETE", "/v1/{account}", public=True)
def write_account(request: Request, account: str) -> Json | None:
    authorise(request, account)
    if "bulk-delete" in request.query:
        return _bulk_delete(request, account)
    if request.method == "DELETE":
        raise error(405)
    headers = merge_headers(request, account_headers(request.world, account), "x-account-meta-")
    request.world["_account"].put({"id": account, "headers": headers})
    return None


def _bulk_delete(request: Request, account: str) -> Json:
    """The status is always 200: the outcome is in the body."""
    lines = request.body.decode(errors="replace").split("\n")
    paths = [quote(unquote(line.strip())) for line in lines if line.strip()]
    if not request.headers.get("content-type", "text/plain").startswith("text/plain"):
        return _outcome(406)
    if not paths:
        return _outcome(400, "Invalid bulk delete.")
    if len(paths) > MAX_BULK_DELETES:
        return _outcome(413, f"Maximum Bulk Deletes: {MAX_BULK_DELETES} per request")
    outcome = _outcome(200)
    for path in sorted(paths, key=lambda path: "/" not in path.strip("/")):
        if len(outcome["Errors"]) >= MAX_FAILED_DELETES:
            outcome["Response Body"] = "Max delete failures exceeded"
            break
        try:
            target = f"/v1/{account}/{path.lstrip('/')}"
            request.world.call(request.caller, service.type, "DELETE", target)
            outcome["Number Deleted"] += 1
        except Refusal as refusal:
            if refusal.status == 404:
                outcome["Number Not Found"] += 1
            else:
                outcome["Errors"].append([path, _status_line(refusal.status)])
                outcome["Response Status"] = _status_line(400)
    return outcome


def _outcome(status: int, message: str = "") -> Json:
    return {
        "Response Status": _status_line(status),
        "Response Body": message,
        "Number Deleted": 0,
        "Number Not Found": 0,
        "Errors": [],
    }


def _status_line(status: int) -> str:
    return f"{status} {HTTPStatus(status).phrase}"
