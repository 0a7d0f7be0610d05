"""Checks the state's database and its key."""

from stoker.model.diagnosis import Finding
from stoker.model.errors import StateError
from stoker.operations.doctor.findings import failure
from stoker.operations.workspace import Workspace
from stoker.store import keyfile
from stoker.store.inspection import DatabaseFacts, inspect_database, opening_key
from stoker.store.location import Location

_READABLE_BY_OTHERS = 0o044


def check_state(workspace: Workspace) -> list[Finding]:
    try:
        location = workspace.state_location
        if location.in_memory:
            message = "the state is in memory, and is lost when the process ends"
            return [Finding("state", "database", "warning", message, "Name a file or a server.")]
        facts = inspect_database(location)
    except StateError as error:
        return [failure("state", "database", error)]
    try:
        key = _key(workspace, location, facts)
    except StateError as error:
        key = failure("state", "key", error)
    return [_database(location, facts), key]


def _database(location: Location, facts: DatabaseFacts) -> Finding:
    details = {
        "backend": location.backend,
        "version": facts.server_version,
        "schema": facts.schema_version,
    }
    message = " ".join(filter(None, [location.backend, facts.server_version, f"at {location}"]))
    if facts.needs_upgrade:
        message += ", whose schema the next command will upgrade"
        return Finding("state", "database", "note", message, "Back it up first.", details)
    if facts.schema_version is None:
        message += ", which the first command will set up"
    return Finding("state", "database", "ok", message, details=details)


def _key(workspace: Workspace, location: Location, facts: DatabaseFacts) -> Finding:
    is_given = bool(keyfile.from_environment())
    file = None if is_given else location.key_file
    source = str(file or "STOKER_KEY")
    has_file = bool(file and keyfile.read(file))
    opening = facts.schema_version and opening_key(location, workspace.key_vault)
    if not opening:
        if location.file or is_given:
            return Finding("state", "key", "ok", f"none yet; it will be in {source}")
        remedy = "Run `stoker state init` once, or set STOKER_KEY."
        return Finding("state", "key", "error", "the database has no key yet", remedy)
    if file and opening == source and has_file and file.stat().st_mode & _READABLE_BY_OTHERS:
        message = f"{source} opens the state, but other users can read it"
        return Finding("state", "key", "warning", message, "Set its mode to 600.")
    return Finding("state", "key", "ok", f"{opening} opens the state")
