"""Builds the root file system that all guests share: Debian 12, cloud-init and Heat's agents."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import LabError
from .guests import GUESTS, ROOT, SOURCE
from .process import run
from .settings import LOGS

HOOKS_VERSION = "13.0.0"
STAMP = "etc/lab-build.sha256"
SITE_PACKAGES = "opt/agents/lib/python3.11/site-packages"
AGENT_COMMANDS = ("cfn-*", "os-*-config", "dib-run-parts")
UNUSED_FOLDERS = ("doc", "info", "locale", "man")

# Files of heat-agents, and where its own installer puts them.
HOOK_FILES = {
    "heat-config/bin/heat-config-notify": "usr/bin/heat-config-notify",
    "heat-config-script/install.d/hook-script.py": "usr/libexec/heat-config/hooks/script",
    "heat-config-cfn-init/install.d/hook-cfn-init.py": "usr/libexec/heat-config/hooks/cfn-init",
}
HOOK_FOLDERS = {
    "heat-config/os-apply-config": "usr/libexec/os-apply-config/templates",
    "heat-config/os-refresh-config": "usr/libexec/os-refresh-config",
}

# Compiling only the modules that the agents import is much quicker than compiling all.
IMPORT_AGENTS = (
    "import heat_cfntools.cfntools.cfn_helper, os_apply_config.apply_config, "
    "os_collect_config.collect, os_refresh_config.os_refresh_config"
)


def build() -> None:
    """Does nothing if the root is up to date."""
    for folder in (GUESTS, LOGS):
        folder.mkdir(parents=True, exist_ok=True)
    with (GUESTS / "build.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        digest, stamp = _digest(), ROOT / STAMP
        if stamp.exists() and stamp.read_text() == digest:
            return
        if not shutil.which("mmdebstrap"):
            raise LabError("install the Debian package mmdebstrap first")
        print("building the guests' root in", ROOT, flush=True)
        with tempfile.TemporaryDirectory(dir=GUESTS) as work:
            root = _assemble(Path(work))
            (root / STAMP).write_text(digest)
            shutil.rmtree(ROOT, ignore_errors=True)
            root.rename(ROOT)


def _digest() -> str:
    inputs = [Path(__file__), SOURCE / "requirements.txt", *sorted(SOURCE.glob("files/**/*"))]
    content = b"".join(path.read_bytes() for path in inputs if path.is_file())
    return hashlib.sha256(content).hexdigest()


def _assemble(work: Path) -> Path:
    root = work / "root"
    with ThreadPoolExecutor() as pool:
        debian = pool.submit(_install_debian, root)
        agents, hooks = _download_agents(work), _download_hooks(work)
        debian.result()
    _install_agents(root, agents)
    _install_hooks(root, hooks)
    shutil.copytree(SOURCE / "files", root, dirs_exist_ok=True)
    return root


def _install_debian(root: Path) -> None:
    options = ["--mode=root", "--variant=essential", "--include=cloud-init,curl,jq,mount,passwd"]
    options += ["--dpkgopt=force-unsafe-io"]
    options += [f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in UNUSED_FOLDERS]
    # In a mount namespace of its own, an interrupted build leaves no mount behind.
    command = ["unshare", "--mount", "mmdebstrap", *options, "bookworm", root, *_host_mirror()]
    run("guests-debian", command, dict(os.environ))


def _host_mirror() -> list[str]:
    """The host's mirror of Debian 12. If it has none, mmdebstrap uses its default."""
    query = ["--no-release-info", "--format", "$(REPO_URI)", "Release: bookworm"]
    return subprocess.check_output(["apt-get", "indextargets", *query], text=True).split()[:1]


def _pip(*args) -> None:
    run("guests-agents", [sys.executable, "-m", "pip", *args], dict(os.environ))


def _download_agents(work: Path) -> Path:
    """This installs its own uv, because `lab up` may not have installed the lab's yet."""
    _pip("install", "--no-compile", "--target", work / "uv", "uv")
    options = ["--python", sys.executable, "--python-version", "3.11", "--link-mode", "copy"]
    options += ["--target", work / "agents", "-r", SOURCE / "requirements.txt"]
    run("guests-agents", [work / "uv/bin/uv", "pip", "install", *options], dict(os.environ))
    return work / "agents"


def _download_hooks(work: Path) -> Path:
    """Only the source archive of heat-agents has the hooks."""
    wanted = f"heat-agents=={HOOKS_VERSION}"
    _pip("download", "--no-deps", "--no-binary", "heat-agents", "--dest", work, wanted)
    name = f"heat_agents-{HOOKS_VERSION}"
    with tarfile.open(work / f"{name}.tar.gz") as archive:
        archive.extractall(work)
    return work / name


def _install_agents(root: Path, agents: Path) -> None:
    """The agents get a virtual environment, so that cloud-init keeps Debian's libraries."""
    run("guests-agents", ["chroot", root, "python3", "-m", "venv", "--without-pip", "/opt/agents"])
    for pattern in AGENT_COMMANDS:
        for script in (agents / "bin").glob(pattern):
            first_line, _, rest = script.read_text().partition("\n")
            if "python" in first_line:
                first_line = "#!/opt/agents/bin/python"
            command = root / "usr/bin" / script.name
            command.write_text(f"{first_line}\n{rest}")
            command.chmod(0o755)
    agents.replace(root / SITE_PACKAGES)
    warm_up = ["unshare", "--net", "chroot", root, "/opt/agents/bin/python", "-c", IMPORT_AGENTS]
    run("guests-agents", warm_up, {"PATH": "/usr/sbin:/usr/bin"})


def _install_hooks(root: Path, hooks: Path) -> None:
    for source, target in HOOK_FOLDERS.items():
        shutil.copytree(hooks / source, root / target)
    for source, target in HOOK_FILES.items():
        (root / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(hooks / source, root / target)
        (root / target).chmod(0o755)
    for script in root.glob("usr/libexec/os-refresh-config/*.d/*"):
        script.chmod(0o755)
