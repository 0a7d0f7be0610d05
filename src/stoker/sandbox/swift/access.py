"""Swift's access control: the account's owner, container ACLs and temporary URLs."""

import hmac
from urllib.parse import unquote

from stoker.sandbox.core import Request
from stoker.sandbox.swift.api import TEMP_URL_DIGESTS, account_headers, error, is_ceph
from stoker.sandbox.traits import has_trait


def owns(request: Request, account: str) -> bool:
    caller = request.caller
    return account == f"AUTH_{caller.project_id}" and bool(caller.roles & {"member", "admin"})


def authorise(request: Request, account: str, container: str = "", name: str = "") -> None:
    row = request.world["container"].get(f"{account}/{container}")
    headers = row["headers"] if row else {}
    if "temp_url_sig" in request.query:
        on_ceph = is_ceph(request.world)
        with_keys = account_headers(request.world, account) | ({} if on_ceph else headers)
        keys = [
            value
            for header, value in with_keys.items()
            if header.endswith(("-meta-temp-url-key", "-meta-temp-url-key-2"))
        ]
        is_offered = not has_trait(request.world, "no_temp_urls")
        if not (is_offered and name and _is_signed(request, keys, name)):
            raise error(403 if on_ceph else 401)
        return
    if owns(request, account):
        return
    caller = request.caller
    reads = request.method in ("GET", "HEAD")
    acl = set(headers.get("x-container-read" if reads else "x-container-write", "").split(","))
    if reads and ".r:*" in acl and (name or ".rlistings" in acl):
        return
    if not caller.user_id:
        raise error(401)
    names = {
        f"{project}:{user}"
        for project in (caller.project_id, "*")
        for user in (caller.user_id, "*")
    }
    if not (acl & names and (reads or name)):
        raise error(403)


def _is_signed(request: Request, keys: list[str], name: str) -> bool:
    expires = request.param("temp_url_expires") or ""
    if not expires.isdigit() or int(expires) < request.world.now:
        return False
    path, prefix = unquote(request.path), request.param("temp_url_prefix")
    if prefix is not None:
        if not name.startswith(prefix):
            return False
        path = f"prefix:{path.removesuffix(name)}{prefix}"
    methods = ("HEAD", "GET", "PUT", "POST") if request.method == "HEAD" else (request.method,)
    return request.param("temp_url_sig") in {
        hmac.digest(key.encode(), f"{method}\n{expires}\n{path}".encode(), digest).hex()
        for key in keys
        for method in methods
        for digest in (("sha1",) if is_ceph(request.world) else TEMP_URL_DIGESTS)
    }
