"""Unpack Debian's packages, where installing would need root and would add system services."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from . import LabError
from .process import run


def unpack(name: str, packages: list[str], target: Path) -> None:
    """Put the files of the packages, and of the libraries that they lack, under `target`."""
    if target.exists():
        return
    print(f"unpacking {name} into {target}", flush=True)
    simulate = ["apt-get", "--simulate", "install", "--no-install-recommends", *packages]
    planned = subprocess.run(simulate, capture_output=True, text=True)
    if planned.returncode:
        raise LabError(f"apt does not offer {name}; run `apt-get update`\n{planned.stderr}")
    missing_libraries = re.findall(r"^Inst (lib\S+) \(", planned.stdout, re.MULTILINE)
    downloads, log = target.with_name("downloads"), f"{name.lower()}-setup"
    shutil.rmtree(downloads, ignore_errors=True)
    downloads.mkdir(parents=True)
    download = ["env", "-C", downloads, "apt-get", "download", *packages, *missing_libraries]
    run(log, download, dict(os.environ))
    for package in downloads.glob("*.deb"):
        run(log, ["dpkg-deb", "--extract", package, downloads / "files"])
    (downloads / "files").rename(target)
    shutil.rmtree(downloads)
