"""Writes the files that commands produce."""

import os
import tempfile
from pathlib import Path


def write_privately(path: Path, text: str) -> None:
    """Write atomically, readable only by the owner. A full disk leaves the old file intact."""
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")
        return
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".stoker-") as folder:
            temporary = Path(folder, "new")
            temporary.touch(mode=0o600)
            with temporary.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
