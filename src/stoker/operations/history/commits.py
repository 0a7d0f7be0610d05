"""Finds the git commit that a stack's files were read from."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

from stoker.model.stack import Commit, Source
from stoker.template.issues import TemplateIssue
from stoker.template.loader import decode
from stoker.template.locations import is_remote, local_path

_GIT_SECONDS = 30


def with_commit(source: Source, earlier: Source | None) -> Source:
    """`earlier` is the stack's source. `--existing` keeps its files, and so its commit."""
    kept = earlier.commit if earlier and earlier.files == source.files else None
    try:
        template = Path(local_path(source.template))
        if is_remote(source.template) or not template.is_file():
            return replace(source, commit=kept)
        is_on_disk = decode(template.read_bytes()) == source.files.get(source.template)
    except (OSError, ValueError, TemplateIssue):
        is_on_disk = False
    if not is_on_disk:
        return replace(source, commit=kept)
    commit = _checked_out(template.resolve().parent, source)
    # A clean commit of the very same files says more than a dirty one.
    return replace(source, commit=commit if commit and not commit.dirty else kept or commit)


def _checked_out(folder: Path, source: Source) -> Commit | None:
    try:
        root, id = _git(folder, "rev-parse", "--show-toplevel", "HEAD").rstrip().rsplit("\n", 1)
        status = _git(
            folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"
        )
    except (OSError, subprocess.SubprocessError):
        return None  # There is no git, no repository, or no commit yet.
    inputs = {Path(local_path(name)).resolve() for name in source.files if not is_remote(name)}
    # An untracked file counts only if it is an input. A pipeline leaves plans in its checkout.
    dirty = any(
        not entry.startswith("??") or Path(root, entry[3:]) in inputs
        for entry in status.split("\0")[:-1]
    )
    return Commit(id, dirty)


def _git(folder: Path, *arguments: str) -> str:
    result = subprocess.run(
        ["git", "--no-optional-locks", *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=_GIT_SECONDS,
    )
    return os.fsdecode(result.stdout)
