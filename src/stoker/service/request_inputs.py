"""Builds a `Source` from a client's request. No local file is ever read."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from stoker.cloud import Connection
from stoker.model.errors import Gone, TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value, has_secret
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError, bad_request
from stoker.service.fetching import Fetcher
from stoker.service.global_environment import GlobalEnvironment
from stoker.template import VERSIONS, gather, outline, read_data
from stoker.template.locations import is_remote

TEMPLATE, ENVIRONMENT, _EARLIER = "(template)", "(environment)", "(earlier environment)"
"""Keys in a Source's files, for content that was sent inline."""

_MAX_OBJECTS = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class RequestInputs:
    template: str | dict[str, Value] | None = None
    template_url: str | None = None
    environment: str | dict[str, Value] | None = None
    base_environment: dict[str, Value] | None = None
    """An environment that the others override, such as an adopted stack's."""
    environment_files: Sequence[str] = ()
    files: Mapping[str, Value] = field(default_factory=dict)
    files_container: str | None = None
    parameters: Mapping[str, Value] = field(default_factory=dict)
    existing: bool = False
    """Whether the stack keeps its earlier inputs where none is given."""
    cleared: Sequence[str] = ()
    """Parameters that lose their earlier values even with `existing`."""


def source_of(
    app: ServiceApp, caller: Caller, given: RequestInputs, earlier: Source | None = None
) -> Source:
    earlier = earlier if given.existing else None
    fetcher = Fetcher(app.settings)
    files = GlobalEnvironment().added_to(earlier).files if earlier else {}
    if given.files_container:
        files |= app.with_cloud(caller, lambda cloud: _download(app, cloud, given))
    files |= {name: as_text(content) for name, content in given.files.items()}
    root = TEMPLATE
    if given.template is not None:
        files[root] = as_text(given.template)
    elif given.template_url:
        root = given.template_url
        try:
            files[root] = fetcher.fetch(root).decode("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise bad_request(f"Could not retrieve template: {error}") from None
    elif earlier:
        root = earlier.template
    else:
        raise bad_request("No template specified")

    # Clients send the merged environment as well as its files, for the sake of older servers.
    environments = list(given.environment_files)
    if given.environment and not environments:
        environments, files[ENVIRONMENT] = [ENVIRONMENT], as_text(given.environment)
    if given.base_environment:
        environments, files[_EARLIER] = [_EARLIER, *environments], as_text(given.base_environment)
    source = Source(root, files, environments, dict(given.parameters))
    if earlier:
        source = _merge_with_earlier(earlier, source, given)
    source = _with_remote_files(source, fetcher)
    return (app.settings.global_environment or GlobalEnvironment()).added_to(source)


def own_files(source: Source) -> dict[str, str]:
    """The files that were sent as files."""
    inline = (TEMPLATE, ENVIRONMENT, _EARLIER, source.template)
    operators = source.global_types.files if source.global_types else ()
    return {name: text for name, text in source.files.items() if name not in (*inline, *operators)}


def sets_parameters(text: str) -> bool:
    """Whether a file is an environment with values. It may no longer be used as one."""
    try:
        data = read_data(text, ENVIRONMENT) if "parameter" in text else None
    except TemplateError:
        return False
    if not isinstance(data, dict) or any(version.key in data for version in VERSIONS):
        return False
    return bool(data.get("parameters") or data.get("parameter_defaults"))


def as_text(content: Value) -> str:
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _merge_with_earlier(earlier: Source, source: Source, given: RequestInputs) -> Source:
    """Merge the earlier environments, less the values now given, cleared or undeclared."""
    kept, new = outline(earlier).environment, outline(source)
    wanted = new.parameters.keys() - set(given.cleared)
    kept["parameters"] = {k: v for k, v in kept["parameters"].items() if k in wanted}
    for section in ("parameters", "parameter_defaults"):
        kept[section] = {
            k: v for k, v in kept[section].items() if k not in new.environment[section]
        }
    project = earlier.project and earlier.project.keeping(kept["parameters"])
    # An environment is plain text, in which a value would lose its secret mark.
    secrets = {k: v for k, v in kept["parameters"].items() if has_secret(v)}
    kept["parameters"] = {k: v for k, v in kept["parameters"].items() if k not in secrets}
    same_template = given.template is None and not given.template_url
    return replace(
        source,
        files={**source.files, _EARLIER: as_text(kept)},
        environments=[_EARLIER, *source.environments],
        parameters={**secrets, **source.parameters},
        project=project,
        overrides=earlier.overrides if same_template else {},
    )


def _with_remote_files(source: Source, fetcher: Fetcher) -> Source:
    """Fetch the files that are named by URL and were not sent, such as a `TemplateURL`."""
    if not is_remote(source.template) and not any("://" in text for text in source.files.values()):
        return source

    def read(location: str) -> bytes:
        sent = source.files.get(location)
        return fetcher.fetch(location) if sent is None else sent.encode()

    gathered = gather(source.template, source.environments, read=read)
    unreadable = {name: why for name, why in gathered.unreadable.items() if is_remote(name)}
    return replace(source, files={**gathered.files, **source.files}, unreadable=unreadable)


async def _download(app: ServiceApp, cloud: Connection, given: RequestInputs) -> dict[str, str]:
    path = "/" + quote(given.files_container or "", safe="")
    query = {"format": "json", "limit": _MAX_OBJECTS + 1}
    try:
        listed = (await cloud.request("object-store", "GET", path, query=query)).json or []
        size = sum(entry["bytes"] for entry in listed)
        if len(listed) > _MAX_OBJECTS or size > app.settings.max_body_bytes:
            message = (
                f"The container {given.files_container} holds more than {_MAX_OBJECTS:,} files "
                f"or {app.settings.max_body_bytes:,} bytes."
            )
            raise ApiError("DownloadLimitExceeded", message)
        # An object listed as empty is not read: it may be a manifest for segments of any size.
        files = {entry["name"]: "" for entry in listed}
        for name in (entry["name"] for entry in listed if entry["bytes"]):
            reply = await cloud.request("object-store", "GET", f"{path}/{quote(name)}")
            files[name] = reply.body.decode(errors="replace")
        return files
    except Gone:
        message = f"Could not fetch files from container {given.files_container}: it is not there."
        raise ApiError("NotFound", message) from None
