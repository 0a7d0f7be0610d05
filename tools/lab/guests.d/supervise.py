"""Run one guest, copy its console to stdout, and relay its requests to the lab's public endpoints.

Usage: supervise.py ROOT FOLDER PORT...

The guest's network has only a loopback device. This process listens there on each PORT, and
connects to the same port on the host's loopback.
"""

import asyncio
import contextlib
import ctypes
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HOST = "127.0.0.1"
CLONE_NEWNET = 0x40000000

# The lab's internal endpoints have the same ports as its public ones, under the name `localhost`.
PUBLIC_HOST_HEADER = re.compile(rb"\r\nhost: *127\.0\.0\.1[:\r]", re.IGNORECASE)


def boot(root: str, folder: str, ports: list[int]) -> tuple[subprocess.Popen, list[socket.socket]]:
    """Moves the calling thread into the guest's network, so give it a thread of its own."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "a network namespace could not be created")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    listeners = [socket.create_server((HOST, port)) for port in ports]
    unshare = ["unshare", "--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child"]
    command = [*unshare, Path(__file__).with_name("boot.sh"), root, folder]
    # The console is a pipe, because a file would be emptied by a write to /dev/console.
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT), listeners


async def relay(from_guest: asyncio.StreamReader, to_guest: asyncio.StreamWriter) -> None:
    port = to_guest.get_extra_info("sockname")[1]
    broken = (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)
    with contextlib.closing(to_guest), contextlib.suppress(*broken):
        head = await from_guest.readuntil(b"\r\n\r\n")
        if not PUBLIC_HOST_HEADER.search(head):
            return
        from_host, to_host = await asyncio.open_connection(HOST, port)
        with contextlib.closing(to_host):
            to_host.write(head)
            await asyncio.gather(copy(from_guest, to_host), copy(from_host, to_guest))


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(65536):
        writer.write(data)
        await writer.drain()
    writer.write_eof()


def copy_console(guest: subprocess.Popen) -> None:
    while data := os.read(guest.stdout.fileno(), 65536):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


async def main(root: str, folder: str, *ports: str) -> None:
    with ThreadPoolExecutor(1) as thread:
        guest, listeners = thread.submit(boot, root, folder, list(map(int, ports))).result()
    for listener in listeners:
        await asyncio.start_server(relay, sock=listener)
    await asyncio.to_thread(copy_console, guest)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
