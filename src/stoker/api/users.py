"""Authenticates users by token or signature, and checks their project and role."""

import hashlib

from stoker.api.cfn import actions
from stoker.api.http import ApiRequest, UserCall
from stoker.api.native import (
    events,
    previews,
    resources,
    service_info,
    snapshots,
    software,
    stack_changes,
    stacks,
    templates,
    types,
)
from stoker.api.routing import Role, Routes
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError
from stoker.service.tokens import Tokens

# The order matters where a word, such as `preview`, could also be a stack's name.
_MODULES = (actions, previews, stacks, stack_changes, resources, events, snapshots, software)
ROUTES = Routes(*(module.routes for module in (*_MODULES, templates, types, service_info)))


class Users:
    routes = ROUTES

    def __init__(self, app: ServiceApp, tokens: Tokens) -> None:
        self.app = app
        self._tokens = tokens

    async def by_token(self, token: str) -> Caller | None:
        return await self._tokens.validate(token)

    async def by_signature(self, request: ApiRequest) -> Caller | None:
        """Signed with EC2 credentials, in version 2's query or version 4's header."""
        fields = dict(request.form.last)
        header = request.headers.get("Authorization", "")
        credentials = {
            "access": fields.get("AWSAccessKeyId") or _after("Credential=", header).split("/")[0],
            "signature": fields.pop("Signature", None) or _after("Signature=", header),
            "host": request.headers.get("Host", ""),
            "verb": request.method,
            "path": request.target.partition("?")[0],
            "params": fields,
            "headers": dict(request.headers),
            "body_hash": hashlib.sha256(request.body).hexdigest(),
        }
        return await self._tokens.by_signature(credentials) if credentials["access"] else None

    def admit(
        self, request: ApiRequest, caller: Caller, role: Role, project: str | None
    ) -> UserCall:
        if not caller.project_id or not (project in (None, caller.project_id) or caller.is_admin):
            raise ApiError("HTTPForbidden", "The token is not for the project that the URL names.")
        has_role = {
            "reader": caller.is_reader,
            "member": caller.is_member,
            "admin": caller.is_admin,
        }
        if not has_role[role]:
            message = f"You are not authorized: this takes the role {role}."
            if not caller.is_reader and role != "admin":
                message += (
                    f" Your roles are {', '.join(sorted(caller.roles))}. The operator can accept"
                    f" another role with `stoker serve --{role}-role`."
                )
            raise ApiError("Forbidden", message)
        return UserCall(request, self.app, caller)


def _after(label: str, header: str) -> str:
    return header.partition(label)[2].partition(",")[0].strip()
