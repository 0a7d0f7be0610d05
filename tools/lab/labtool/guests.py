"""Starts and stops the guests of servers. Each guest is an overlay of one shared root."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from . import settings
from .process import Daemon

SOURCE = settings.SOURCE / "guests.d"
GUESTS = settings.HOME / "guests"
ROOT = GUESTS / "root"
SERVERS = GUESTS / "servers"

IMAGE = "debian-12"
IMAGE_PROPERTY = "lab_guest"

# For `stoker up --listen` and `stoker serve`.
LISTENER_PORTS = range(18500, 18532)
# Swift and Heat's two APIs are the public endpoints that guests call.
REACHABLE_PORTS = [settings.PORTS["swift"], 8000, 8004, *LISTENER_PORTS]


def can_boot() -> bool:
    return os.geteuid() == 0 and ROOT.exists()


@dataclass(frozen=True)
class Guest:
    server_id: str

    @classmethod
    def all(cls) -> list["Guest"]:
        return [cls(folder.name) for folder in sorted(SERVERS.glob("*"))]

    @property
    def folder(self) -> Path:
        return SERVERS / self.server_id

    @property
    def exists(self) -> bool:
        return self.folder.exists()

    @property
    def is_running(self) -> bool:
        return self._process.pid() is not None

    def create(self, meta_data: dict, user_data: bytes) -> None:
        """Write the config drive, where cloud-init looks for one that is not on a device."""
        disk = self.folder / "disk"
        drive = disk / "var/lib/cloud/seed/config_drive/openstack/latest"
        cfn_tools = disk / "var/lib/heat-cfntools"
        for folder in (drive, cfn_tools):
            folder.mkdir(parents=True, exist_ok=True)
        # Without its own copy, cfn-signal would ask the link-local metadata address.
        for file in (drive / "meta_data.json", cfn_tools / "nova_meta.json"):
            file.write_text(json.dumps(meta_data))
        if user_data:
            (drive / "user_data").write_bytes(user_data)
        (self.folder / "hostname").write_text(meta_data["hostname"])

    def start(self) -> None:
        """Does not wait for the boot. Does nothing for a server that has no guest."""
        if self.exists:
            self._process.start()

    def stop(self) -> None:
        self._process.stop(grace=0)

    def remove(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
        for log in settings.LOGS.glob(f"{self._process.name}.*"):
            log.unlink()

    def console(self) -> bytes:
        """The output since the guest was last started."""
        log = self._process.log
        return log.read_bytes() if log.exists() else b""

    @property
    def _process(self) -> Daemon:
        argv = [sys.executable, SOURCE / "supervise.py", ROOT, self.folder, *REACHABLE_PORTS]
        return Daemon(f"guest-{self.server_id}", argv)
