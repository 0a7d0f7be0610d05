"""Multipart MIME as cloud-init reads it."""

import base64
import email
import hashlib
import os.path
from collections.abc import Callable, Sequence
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText


def part(text: str, filename: str | None = None, subtype: str | None = None) -> Message:
    """The subtype is by default the file name without its extension, or else `plain`."""
    subtype = subtype or os.path.splitext(filename or "")[0] or "plain"
    message = MIMEText(text, subtype, "us-ascii" if text.isascii() else "utf-8")
    if filename:
        message.add_header("Content-Disposition", "attachment", filename=filename)
    return message


def join(parts: Sequence[Message]) -> str:
    """The same parts always give the same text."""
    payloads = "".join(str(message.get_payload()) for message in parts)
    digest = hashlib.sha256(payloads.encode()).hexdigest()
    return MIMEMultipart(boundary=f"=={digest[:32]}==", _subparts=parts).as_string()


def split(text: str) -> list[Message] | None:
    """The parts of a multipart message, each still in its own encoding. None for other text."""
    message = email.message_from_string(text)
    if not message.is_multipart():
        return None
    return [_in_ascii(subpart) for subpart in message.walk() if not subpart.is_multipart()]


def edit_encoded_parts(text: str, edit: Callable[[str], str]) -> str:
    """Edit the base64 parts of a multipart message. The text is kept as it is if none changes."""
    if "base64" not in text or not (message := email.message_from_string(text)).is_multipart():
        return text
    changed = False
    for subpart in message.walk():
        content = subpart.get_payload(decode=True)
        if subpart["Content-Transfer-Encoding"] != "base64" or not isinstance(content, bytes):
            continue
        # Latin-1 carries any bytes through unchanged.
        edited = edit(content.decode("latin-1")).encode("latin-1")
        if edited != content:
            subpart.set_payload(base64.encodebytes(edited).decode())
            changed = True
    return message.as_string() if changed else text


def _in_ascii(message: Message) -> Message:
    payload = str(message.get_payload())
    if payload.isascii():
        return message
    return part(payload, message.get_filename(), message.get_content_subtype())
