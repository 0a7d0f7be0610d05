"""Has openstacksdk read one cloud's settings, from the `openstack` client's files or a mapping."""

import logging
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import yaml

from stoker.cloud.plugins import REMOTE_SETTINGS, choose_plugin, option_values
from stoker.cloud.settings import CloudSettings
from stoker.model.errors import NotFound, StokerError

_OVERRIDING_VARIABLES = (
    *("auth_type", "region_name", "interface", "cacert", "cert", "key", "insecure"),
    *("project_id", "project_name", "tenant_id", "tenant_name", "token", "passcode"),
    *("user_domain_id", "user_domain_name", "project_domain_id", "project_domain_name"),
    *("domain_id", "domain_name", "service_provider", *REMOTE_SETTINGS),
)
"""The client applies these to a named cloud too. openstacksdk alone would ignore them."""
_HOW_TO_CONFIGURE = (
    "Name a cloud of your clouds.yaml with --os-cloud or OS_CLOUD, or source an openrc file. "
    "To try Stoker with no cloud, add --sandbox."
)


def is_configured(name: str) -> bool:
    """Whether clouds.yaml has a cloud of this name. Raises if the file cannot be read."""
    with _readable_errors():
        return name in _sdk_config().get_cloud_names()


def load_settings(cloud: str | Mapping[str, Any] | None, region: str | None) -> CloudSettings:
    """Resolve a mapping alone, or else clouds.yaml, secure.yaml, profiles and OS_* variables."""
    if isinstance(cloud, Mapping):
        return _from_mapping(cloud)
    variables = {
        name.removeprefix("OS_").lower(): value
        for name, value in os.environ.items()
        if name.startswith("OS_") and value
    }
    name = cloud or variables.get("cloud")
    overrides: dict[str, Any] = {
        k: variables.pop(k) for k in _OVERRIDING_VARIABLES if k in variables
    }
    if region:
        overrides["region_name"] = region
    with _readable_errors():
        files = _sdk_config()
        known = sorted(set(files.get_cloud_names()) - {"defaults", "envvars"})
        if name and name not in files.get_cloud_names():
            raise _unknown_cloud(name, known, files.config_filename)
        cloud_region = files.get_one(name, validate=False, **overrides)
        entry = _with_plugin_options(cloud_region.config, variables)
        cache = files.get_extra_config("cache").get("auth")
    if not name and "auth_url" not in entry["auth"]:
        choice = f" clouds.yaml has: {', '.join(known)}." if known else ""
        raise StokerError(f"No cloud is configured.{choice}", hint=_HOW_TO_CONFIGURE)
    cache_tokens = None if cache is None else str(cache).lower() == "true"
    return CloudSettings(cloud_region.name, entry, interactive=True, cache_tokens=cache_tokens)


def _from_mapping(mapping: Mapping[str, Any]) -> CloudSettings:
    settings = CloudSettings(str(mapping.get("name", "default")), mapping)
    if settings.is_plain:
        return settings
    with _readable_errors():
        config = _sdk_config(load_yaml_config=False, load_envvars=False)
        entry = config.get_one(validate=False, **mapping).config
        return CloudSettings(settings.name, _with_plugin_options(entry, {}))


def _sdk_config(**options: Any) -> Any:
    import openstack.config  # Slow to import.

    return openstack.config.OpenStackConfig(**options)


def _with_plugin_options(entry: Mapping[str, Any], variables: Mapping[str, str]) -> dict[str, Any]:
    """Gather the credentials under `auth`. Variables only fill the gaps."""
    _check_interfaces(entry)
    stated = [*entry.items(), *(entry.get("auth") or {}).items()]
    given = {**variables, **{key: value for key, value in stated if value not in (None, "")}}
    plugin = choose_plugin(entry.get("auth_type"), given)
    # Keystone may ask for a second factor that the plugin has no option for.
    passcode = {"passcode": given["passcode"]} if "passcode" in given else {}
    return {**entry, **passcode, "auth_type": plugin, "auth": option_values(plugin, given)}


def _check_interfaces(entry: Mapping[str, Any]) -> None:
    for key, value in entry.items():
        names = value if isinstance(value, list) else [value or ""]
        if key.endswith("interface") and not all(isinstance(name, str) for name in names):
            raise ValueError(f"`{key}` must be a name, such as public, or a list of names")


@contextmanager
def _readable_errors() -> Iterator[None]:
    from keystoneauth1.exceptions import ClientException
    from openstack.exceptions import SDKException

    try:
        with warnings.catch_warnings(action="ignore"), _raise_on_broken_files():
            yield
    except yaml.MarkedYAMLError as error:
        # The error's own text would quote the line, which may hold a password.
        mark = error.problem_mark
        location = f"{mark.name}:{mark.line + 1}" if mark else "clouds.yaml"
        raise StokerError(f"{location}: {error.problem}", hint="Correct the YAML there.") from None
    except (SDKException, ClientException, yaml.YAMLError, OSError, ValueError) as error:
        raise StokerError(
            f"Cannot read the cloud's settings: {error}",
            hint="Check clouds.yaml and the OS_* variables.",
        ) from error
    except (AttributeError, KeyError, TypeError) as error:
        raise StokerError(
            "clouds.yaml is not laid out as expected.",
            hint="It needs a mapping `clouds`, with a mapping of settings for each cloud.",
        ) from error


@contextmanager
def _raise_on_broken_files() -> Iterator[None]:
    """Raise for a file that cannot be parsed. openstacksdk would try the next, maybe another
    cloud's.
    """

    def raise_the_cause(record: logging.LogRecord) -> bool:
        for argument in record.args or ():
            if isinstance(argument, yaml.YAMLError | ValueError):
                raise argument
        return True

    logger = logging.getLogger("openstack.config")
    logger.addFilter(raise_the_cause)
    try:
        yield
    finally:
        logger.removeFilter(raise_the_cause)


def _unknown_cloud(name: str, known: list[str], path: str | None) -> NotFound:
    if not path:
        return NotFound(
            f"There is no cloud '{name}', because no clouds.yaml was found.",
            hint="Put it in the current folder or ~/.config/openstack, "
            "or name it in OS_CLIENT_CONFIG_FILE.",
        )
    return NotFound(
        f"There is no cloud '{name}' in {path}.",
        hint=f"Choose one of: {', '.join(known)}." if known else "Add it under `clouds`.",
    )
