"""Keeps a token between commands, in a file that only the user can read."""

import hashlib
import json
import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from stoker.cloud.settings import CloudSettings

log = logging.getLogger("stoker.cloud")

# A passcode changes each time, and a digest of a password could be used to guess the password.
_NOT_IN_THE_NAME = ("password", "passcode")


class TokenCache:
    """The file for one cloud, user and project. A cache that cannot be used acts as empty."""

    def __init__(self, settings: CloudSettings) -> None:
        from platformdirs import user_cache_path

        auth = {key: value for key, value in settings.auth.items() if key not in _NOT_IN_THE_NAME}
        certificate = settings.entry.get("cert")
        identity = json.dumps(
            [settings.name, settings.auth_type, auth, certificate], sort_keys=True
        )
        self._directory = user_cache_path("stoker") / "tokens"
        self._path = self._directory / hashlib.sha256(identity.encode()).hexdigest()

    def read(self) -> str | None:
        with suppress(OSError, ValueError):
            # Another user who can write here could plant a token for a project of theirs.
            if _is_private(self._directory) and _is_private(self._path):
                token = self._path.read_text("ascii")
                return token if token.isprintable() else None
        return None

    def write(self, token: str) -> None:
        try:
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._directory.chmod(0o700)
            if not _is_private(self._directory):
                raise PermissionError("the folder belongs to another user")
            with tempfile.NamedTemporaryFile("w", dir=self._directory, delete=False) as file:
                file.write(token)
            os.replace(file.name, self._path)
        except OSError as error:
            log.warning("The token cannot be kept in %s: %s", self._directory, error)

    def clear(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def _is_private(path: Path) -> bool:
    status = path.stat()
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
