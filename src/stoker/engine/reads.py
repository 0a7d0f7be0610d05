"""Records what an evaluation took from other resources.

Evaluation is pure, so its result stays valid for as long as the same reads give the same values.
"""

from collections.abc import Sequence
from typing import Any

from stoker.model.errors import StokerError
from stoker.model.values import Value, identical
from stoker.template import Siblings

_FAILED = object()


class Reads:
    __slots__ = ("calls",)

    def __init__(self) -> None:
        self.calls: list[tuple[str, tuple[Any, ...], Value]] = []
        """Each method of `Siblings` that was called, with its arguments and its result."""

    def recording(self, siblings: Siblings) -> Siblings:
        return _Recorder(self, siblings)

    def still_hold(self, siblings: Siblings) -> bool:
        try:
            for method, arguments, result in self.calls:
                if not identical(getattr(siblings, method)(*arguments), result):
                    return False
        except StokerError:
            return False
        return True


class _Recorder:
    """Implements `Siblings`."""

    __slots__ = ("_calls", "_siblings")

    def __init__(self, reads: Reads, siblings: Siblings) -> None:
        self._calls = reads.calls
        self._siblings = siblings

    def reference(self, name: str) -> Value:
        return self._call("reference", name)

    def attribute(
        self, name: str, attribute: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        value, remaining = self._call("attribute", name, attribute, path)
        return value, remaining

    def attributes(self, name: str) -> Value:
        return self._call("attributes", name)

    def _call(self, method: str, *arguments: Any) -> Value:
        result: Value = _FAILED
        try:
            result = getattr(self._siblings, method)(*arguments)
            return result
        finally:
            self._calls.append((method, arguments, result))
