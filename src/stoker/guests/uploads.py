"""Signals through Swift, where each sender writes to its own object.

Swift answers 201 to two overlapping PUTs of one object but keeps only one, even with versioning. So
`curl_cli` generates an object name each time it runs, and each copy of a handle's URL in a guest's
user data or deployment gets its own name. Versioning keeps successive signals to one name.
"""

import itertools
import re

from stoker.guests import mime, signals
from stoker.guests.swift import GuestContainer
from stoker.model.resource import Context
from stoker.model.values import Value

OBJECT = "signal"
"""The name of the object at a handle's own URL, and the prefix of every other signal's name."""
SIGNATURE = "?temp_url_sig="

# No quotes or spaces, so it survives inside a quoted string, and is a valid name with no shell.
_RANDOM_NAME = "$(cat</proc/sys/kernel/random/uuid||uuidgen)"


def shell_word(prefix_url: str) -> str:
    """A URL, as one word of a shell command, that names a new object each time the command runs."""
    path, mark, query = prefix_url.partition("?")
    # Both ends are always quoted, as the URL in Heat's command is. Neither can hold a quote.
    return f"'{path}'{_RANDOM_NAME}'{mark}{query}'"


class SignalUrlRewriter:
    """Gives each handle URL in a guest's data its own object name. `label` identifies that data."""

    def __init__(self, ctx: Context, label: str) -> None:
        self._ctx = ctx
        self._names = (f"{OBJECT}-{ctx.mark}-{label}-{n}" for n in itertools.count())

    def value(self, value: Value) -> Value:
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        # A part of a multipart message is in base64 if it has any character outside ASCII.
        return self._plain(mime.edit_encoded_parts(text, self._plain))

    def _plain(self, text: str) -> str:
        if SIGNATURE not in text:
            return text
        for handle in self._ctx.documents.list(signals.KIND):
            if handle.body["swift"] and handle.body["url"] in text:
                text = self._renamed(
                    text, handle.body["url"], GuestContainer(**handle.body["swift"])
                )
        return text

    def _renamed(self, text: str, url: str, container: GuestContainer) -> str:
        folder = url.removesuffix(OBJECT)

        def rename(match: re.Match[str]) -> str:
            name = next(self._names)
            if match["signed"] is None:
                return f"{folder}{name}-"
            return folder + name + SIGNATURE + container.signature(folder, name, "PUT")

        # Either the start of a `shell_word`, or the handle's own URL.
        either = rf"(?:(?=[\\']*\$\()|(?P<signed>{re.escape(SIGNATURE)}[0-9a-f]+))"
        return re.sub(re.escape(url) + either, rename, text)
