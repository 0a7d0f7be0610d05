"""Files that commands write."""

import os
import tempfile
from pathlib import Path


def write_privately(path: Path, text: str) -> None:
    """Readable only by its owner, and whole or not at all: a full disk spoils no earlier copy."""
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")
        return
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".stoker-") as folder:
            prepared = Path(folder, "draft")
            prepared.touch(mode=0o600)
            with prepared.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            prepared.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
