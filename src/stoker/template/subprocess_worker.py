"""Runs a script in a separate process, for work that cannot be interrupted in this one.

The process starts at the first request, serves every later request, and ends with this process.
The script reads one line and writes one line, and has the kernel end it when its time is up.
"""

import atexit
import os
import subprocess
import sys
import threading
from pathlib import Path

from stoker.template.issues import TemplateIssue


class SubprocessWorker:
    def __init__(self, script: Path, purpose: str, advice: str) -> None:
        """`purpose` and `advice` are used in the error if the process exits unexpectedly."""
        self._script, self._purpose, self._advice = script, purpose, advice
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._started_for: tuple[int, tuple[int, ...]] | None = None
        atexit.register(self._stop)

    def ask(self, request: str, bounds: tuple[int, ...]) -> bytes:
        """Return the reply line, or b"" after a timeout. `bounds` are the script's arguments."""
        with self._lock:
            process = self._running(bounds)
            assert process.stdin and process.stdout
            reply = b""
            try:
                process.stdin.write(request.encode() + b"\n")
                process.stdin.flush()
                reply = process.stdout.readline()
                if not reply and process.wait() >= 0:
                    raise BrokenPipeError
            except BrokenPipeError:
                raise TemplateIssue(
                    f"the process that {self._purpose} stopped", self._advice
                ) from None
            finally:
                if not reply:
                    self._stop()
            return reply

    def _running(self, bounds: tuple[int, ...]) -> subprocess.Popen[bytes]:
        wanted = (os.getpid(), bounds)
        if not self._process or self._started_for != wanted or self._process.poll() is not None:
            self._stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", self._script, *map(str, bounds)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C must reach only Stoker, which stops gracefully.
            )
            self._started_for = wanted
        return self._process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process and self._started_for and self._started_for[0] == os.getpid():
            process.kill()
            process.communicate()
