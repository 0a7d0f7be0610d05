"""Takes secrets out of text that Stoker did not write, such as a cloud's error."""

import base64
import json
import re
from collections.abc import Iterable

from stoker.model.values import MASK, Value, leaves, secrets_in

# Anything shorter is masked only as a whole word, or every message would be riddled.
_SHORTEST_FRAGMENT = 4


def secret_texts(values: Iterable[Value]) -> set[str]:
    return {
        str(leaf)
        for value in values
        for secret in secrets_in(value)
        for leaf in leaves(secret)
        if isinstance(leaf, str | int) and not isinstance(leaf, bool) and leaf != ""
    }


def scrub(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) < _SHORTEST_FRAGMENT:
            text = re.sub(rf"(?<![\w.-]){re.escape(secret)}(?![\w-]|\.\w)", MASK, text)
            continue
        for spelling in _spellings(secret):
            text = text.replace(spelling, MASK)
    return text


def echoes(value: Value, secrets: set[str]) -> bool:
    """Whether a value that came back from the cloud repeats any of these secrets."""
    texts = (leaf for leaf in leaves(value) if isinstance(leaf, str))
    return bool(secrets) and any(scrub(text, secrets) != text for text in texts)


def _spellings(secret: str) -> set[str]:
    """As services quote what they were sent."""
    encoded = base64.b64encode(secret.encode(errors="replace")).decode()
    return {secret, json.dumps(secret)[1:-1], repr(secret)[1:-1], encoded}
