"""The file format of a saved plan or an exported stack: a readable label and encrypted content."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from stoker.model.errors import Refused
from stoker.store import Store

T = TypeVar("T")


@dataclass(frozen=True)
class SealedFile(Generic[T]):
    kind: str
    content: type[T]
    version: int
    command: str
    """The command that writes such a file."""
    key_hint: str

    def pack(self, store: Store, stack: str, content: T) -> str:
        label = {"stoker": self.kind, "version": self.version, "stack": stack}
        sealed = base64.b64encode(store.seal(content)).decode()
        return json.dumps({**label, "sealed": sealed}, indent=2) + "\n"

    def is_kind_of(self, text: str | bytes) -> bool:
        try:
            return bool(json.loads(text)["stoker"] == self.kind)
        except (ValueError, KeyError, TypeError, RecursionError):
            return False

    def unpack(self, store: Store, text: str | bytes, key_file: Path | None = None) -> T:
        try:
            file: dict[str, Any] = json.loads(text)
            if file["stoker"] != self.kind:
                raise ValueError
            if file["version"] > self.version:
                raise Refused(f"A newer Stoker wrote this {self.kind}.", hint="Upgrade Stoker.")
            sealed = base64.b64decode(file["sealed"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise Refused(
                f"This is no {self.kind}, or it has been cut short.",
                hint=f"`{self.command}` writes one.",
            ) from None
        if (content := store.unseal(self.content, sealed, key_file)) is None:
            raise Refused(
                f"No key in {key_file or store.key_source} opens this {self.kind}: "
                "it comes from another state, or has been altered.",
                hint=self.key_hint,
            )
        return content
