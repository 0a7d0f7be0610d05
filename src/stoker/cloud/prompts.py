"""Asks on the terminal for the secrets that a cloud's settings leave out."""

import getpass
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from stoker.cloud.plugins import plugin_options
from stoker.cloud.settings import CloudSettings
from stoker.model.errors import AuthenticationFailed
from stoker.model.prompting import pause_display

_ALWAYS_NEEDED = ("password", "passcode", "token")
"""keystoneauth does not mark these as required, but no sign-in succeeds without them."""


class MissingSetting(AuthenticationFailed):
    def __init__(self, settings: CloudSettings, key: str) -> None:
        hint = f"Set `{key}` under `auth` in clouds.yaml, or OS_{key.upper()}."
        if settings.interactive and key in ("password", "passcode"):
            hint += " On a terminal, Stoker asks for it."
        message = f"The settings of cloud '{settings.name}' have no {key}."
        super().__init__(message, hint=hint, service="identity")


def with_all_credentials(settings: CloudSettings) -> CloudSettings:
    """Ask for each missing password or passcode. Raises if a credential is still missing."""
    if settings.is_plain:
        return settings
    auth = dict(settings.auth)
    options = plugin_options(settings.auth_type, auth.get("auth_methods", ()))
    missing = [
        option
        for option in options
        if option.dest not in auth
        and (option.required or option.prompt or option.dest in _ALWAYS_NEEDED)
    ]
    user = auth.get("username") or auth.get("user_id")
    if not user and settings.method in ("password", "totp", "multifactor"):
        raise MissingSetting(settings, "username")
    for option in sorted(missing, key=lambda option: bool(option.secret)):
        can_ask = settings.interactive and (option.prompt or option.dest == "password")
        label = (option.prompt or "Password").rstrip(": ")
        whose = f" for {user}" if user else ""
        if not (answer := can_ask and _ask(f"{label}{whose} on {settings.name}: ")):
            raise MissingSetting(settings, option.dest)
        auth[option.dest] = answer
    return replace(settings, entry={**settings.entry, "auth": auth})


@contextmanager
def waiting_for_user() -> Iterator[None]:
    """Wrap a blocking call that writes to the terminal and waits for the user."""
    with pause_display.get()(), _interruptible():
        yield


@contextmanager
def _interruptible() -> Iterator[None]:
    """Let Ctrl-C end a blocking call. asyncio's handler would wait for the call to return."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _ask(question: str) -> str | None:
    if sys.stdin and sys.stdin.isatty():
        with waiting_for_user(), suppress(EOFError):
            return getpass.getpass(question)
    return None
