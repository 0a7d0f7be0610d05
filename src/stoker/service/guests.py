"""Serves guests, which have a secret for one resource and no account. Needs only the store."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from stoker.guests import keys, receive, signals
from stoker.guests.keys import TOKEN_PREFIX, GuestKey, Purpose
from stoker.model.errors import NotFound
from stoker.model.instance import Instance, Phase, Status
from stoker.model.stack import Message
from stoker.model.values import Value, reveal
from stoker.service.errors import ApiError, missing

if TYPE_CHECKING:
    from stoker.service.app import ServiceApp
    from stoker.store import Store

__all__ = ["TOKEN_PREFIX", "GuestKey", "Guests", "parse_signal"]

parse_signal = signals.parse


class Guests:
    def __init__(self, store: "Store", app: "ServiceApp | None" = None) -> None:
        """Without `app`, as in the listener of `stoker up`, scaling signals are refused."""
        self._store = store
        self._app = app

    def by_token(self, token: str) -> GuestKey | None:
        return keys.by_token(self._store.document, token)

    def by_signature(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str],
        parameters: Mapping[str, str],
        body: bytes,
    ) -> GuestKey | None:
        """`target` is the path and query as they were sent."""
        find, path = self._store.document, target.partition("?")[0]
        if "Signature" in parameters:
            return keys.by_signature(find, method, headers.get("Host", ""), path, parameters)
        return keys.by_authorization(find, method, target, headers, body)

    def signal(self, key: GuestKey, stack: str, resource: str, details: Value) -> None:
        """`stack` is a name or an ID."""
        if not any(
            key.allows(purpose, stack, resource) for purpose in (Purpose.SIGNAL, Purpose.SCALE)
        ):
            raise _denied()
        self.deliver(key.project_id, key.root_id, key.target, details, key.purpose == Purpose.SCALE)

    def target_metadata(self, key: GuestKey) -> dict[str, Value]:
        """The metadata of the resource that a key signals. Call it only after `signal`."""
        documents = self._store.documents(key.project_id)
        return receive.metadata(documents, key.target, after_signal=True) or {}

    def deliver(
        self, project_id: str, root_id: str, physical_id: str, details: Value, scales: bool
    ) -> None:
        """Raises `NotFound` for a resource that takes no signals."""
        if scales:
            return self._scale(root_id, physical_id, details)
        reason = receive.signal(self._store.documents(project_id), physical_id, details)
        stack = self._store.stack(root_id)
        if reason and stack and stack.status is Status.IN_PROGRESS:
            body = {"physical_id": physical_id, "reason": reason}
            self._store.send(root_id, Message("signal", body))
        return None

    def deliver_for_user(
        self, project_id: str, root_id: str, instance: Instance, details: Value
    ) -> None:
        scales = instance.kind.endswith("::ScalingPolicy")
        try:
            self.deliver(project_id, root_id, instance.physical_id or "", details, scales)
        except NotFound:
            raise ApiError(
                "ResourceActionNotSupported", "signal is not supported for resource."
            ) from None

    def metadata(self, key: GuestKey, stack: str, resource: str) -> dict[str, Value]:
        if not key.allows(Purpose.READ, stack, resource):
            raise _denied()
        documents = self._store.documents(key.project_id)
        if key.resources == [resource] and (own := receive.poll(documents, key.target)):
            return own
        instance = self._resource(key, resource)
        shared = receive.metadata(documents, instance.physical_id or "")
        return dict(reveal(instance.metadata if shared is None else shared))

    def _resource(self, key: GuestKey, name: str) -> Instance:
        holders = [
            instance.path
            for stack_id, instance in self._store.find_instances(key.stack_id)
            if stack_id == key.root_id and instance.is_scope
        ]
        for scope in [""] if key.stack_id == key.root_id else holders:
            path = f"{scope}/{name}" if scope else name
            for instance in self._store.instances(key.root_id, scope=scope, path=path):
                if instance.phase is Phase.CURRENT:
                    return instance
        raise missing("Resource", name)

    def _scale(self, root_id: str, policy_id: str, details: Value) -> None:
        if self._app is None:
            raise ApiError("NotSupported", "Only `stoker serve` can scale a group.")
        from stoker.service.scaling import scale

        scale(self._app, root_id, policy_id, details)


def _denied() -> ApiError:
    return ApiError("Forbidden", "These credentials are not for this resource.")
