"""Replaces the real keys, signatures and URLs that Stoker has stored, before the sandbox gets them.

A value is replaced by the same text wherever it occurs, in the state, the template and the copied
objects. A resource whose properties hold such a value is therefore still unchanged.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar
from urllib.parse import quote

from stoker.guests import keys
from stoker.model.cloud import Cloud, Json
from stoker.model.documents import Document
from stoker.model.instance import Instance
from stoker.model.values import Value, dumps, loads
from stoker.rehearsal.environment import LISTENER
from stoker.resources.owned_ids import owned_ids
from stoker.resources.swift.api import SWIFT
from stoker.sandbox import CloudCopy
from stoker.store import codec

T = TypeVar("T")

# A shorter secret could be a common word, which must not be replaced everywhere.
_WORD = re.compile(r"[\w%-]{20,}", re.ASCII)
_SIGNATURE = re.compile(r"(?:(?<=temp_url_sig=)|(?<=[?&]Signature=))[\w%-]+", re.ASCII)
_CONTAINER = r"(?=/([\w%.~-]+))"
_BARBICAN_OBJECT = r"(?=/v1/(?:secret|container|order)s/[0-9a-f]{8}-)"
_LISTENER_ROUTE = r"(?=/v1/(?:signal/arn|waitcondition/arn|\w+/stacks/))"


class Redactor:
    def __init__(
        self,
        instances: Iterable[Instance],
        documents: Iterable[Document],
        real_endpoints: Mapping[str, set[str]],
        sandbox: Cloud,
    ) -> None:
        self._secrets: set[str] = set()
        self._containers: set[str] = set()
        listeners: set[str] = set()
        for instance in instances:
            self._note_secrets(instance.data)
            self._containers.update(quote(id, safe="") for id in owned_ids(instance))
        for document in documents:
            if document.kind == keys.KIND:
                key = keys.GuestKey(**document.body)
                self._secrets |= {key.secret, key.token}
                listeners.add(key.base)
        barbican = {url.rstrip("/").removesuffix("/v1") for url in real_endpoints["key-manager"]}
        self._swift_root = sandbox.endpoint(SWIFT, "public") or ""
        self._swift = _any_of(real_endpoints[SWIFT], _CONTAINER)
        self._listener = _any_of(listeners, r"(?![\w.:-])")
        self._roots = [
            (_any_of(barbican, _BARBICAN_OBJECT), sandbox.endpoint("key-manager", "public") or ""),
            (_any_of(listeners, _LISTENER_ROUTE), LISTENER),
        ]

    def record(self, record: T) -> T:
        """A stored dataclass, with its real values replaced."""
        text = codec.encode(record)
        redacted = self._text(text)
        return record if redacted == text else codec.decode(type(record), redacted)

    def instance(self, instance: Instance) -> Instance:
        rest = self.record(replace(instance, data={}))
        return replace(rest, data=self.private(instance.data))

    def private(self, values: dict[str, Value]) -> dict[str, Value]:
        """Data that is never compared with the template, so every signature in it is replaced."""
        text = _SIGNATURE.sub(lambda found: _substitute(found[0]), dumps(values))
        redacted: dict[str, Value] = loads(self._listener.sub(LISTENER, self._text(text)))
        return redacted

    def _note_secrets(self, data: dict[str, Value]) -> None:
        if data:
            self._secrets.update(_SIGNATURE.findall(dumps(data)))
        if container := data.get("swift"):
            self._secrets.add(container["key"])

    def _text(self, text: str) -> str:
        if self._secrets:
            text = _WORD.sub(self._replace_word, text)
        text = self._swift.sub(self._replace_swift_root, text)
        for pattern, root in self._roots:
            text = pattern.sub(root, text)
        return text

    def _replace_word(self, word: re.Match[str]) -> str:
        return _substitute(word[0]) if word[0] in self._secrets else word[0]

    def _replace_swift_root(self, root: re.Match[str]) -> str:
        """A URL of any other container is the template's own text."""
        return self._swift_root if root[1] in self._containers else root[0]


def without_keys(copy: CloudCopy) -> CloudCopy:
    """The copy, with the keys for temporary URLs replaced as they are in the state."""

    def redact(body: Json) -> Json:
        headers = body.get("headers", {})
        real = {name: key for name, key in headers.items() if "temp-url-key" in name}
        return body | {"headers": headers | {name: _substitute(real[name]) for name in real}}

    kinds = ("container", "object store account")
    redacted = {kind: [redact(body) for body in copy.of(kind)] for kind in kinds}
    return replace(copy, objects={**copy.objects, **redacted})


def _substitute(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _any_of(urls: Iterable[str], followed_by: str) -> re.Pattern[str]:
    choices = "|".join(re.escape(url.rstrip("/")) for url in sorted(urls, reverse=True))
    return re.compile(f"(?:{choices or '(?!)'}){followed_by}")
