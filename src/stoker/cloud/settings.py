"""Loads one cloud's settings, from a mapping or from the same sources as the `openstack` client."""

import getpass
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import yaml

from stoker.cloud.services import ServiceInfo
from stoker.cloud.transport import Tls
from stoker.model.errors import NotFound, StokerError

_AUTH_KEYS = (
    "auth_url",
    "username",
    "user_id",
    "user_domain_name",
    "user_domain_id",
    "password",
    "token",
    "project_name",
    "project_id",
    "project_domain_name",
    "project_domain_id",
    "trust_id",
    "application_credential_id",
    "application_credential_name",
    "application_credential_secret",
)
_OTHER_VARIABLES = ("auth_type", "region_name", "interface", "cacert", "cert", "key", "insecure")
_OLD_NAMES = {"tenant_name": "project_name", "tenant_id": "project_id", "user_name": "username"}
_HOW_TO_CONFIGURE = (
    "Name a cloud of your clouds.yaml with --os-cloud or OS_CLOUD, or source an openrc file. "
    "To try Stoker with no cloud, add --sandbox."
)


@dataclass(frozen=True)
class CloudSettings:
    """A clouds.yaml entry, with the client's defaults."""

    name: str
    entry: Mapping[str, Any] = field(repr=False)

    @property
    def auth(self) -> dict[str, Any]:
        """The credentials, from `auth` or from the top level, where OS_* variables put them."""
        top_level = {
            key: self.entry.get(key) for key in (*_AUTH_KEYS, *_OLD_NAMES, "default_domain")
        }
        given = (*top_level.items(), *(self.entry.get("auth") or {}).items())
        named = ((key.replace("-", "_"), value) for key, value in given if value not in (None, ""))
        return {_OLD_NAMES.get(key, key): value for key, value in named}

    @property
    def method(self) -> str:
        """The authentication plugin's name, without the version."""
        method = str(self.entry.get("auth_type") or "password")
        # This is the default, so the credentials may imply another method.
        if method == "password":
            auth = self.auth
            if "password" not in auth and "application_credential_secret" in auth:
                return "applicationcredential"
            if "password" not in auth and "token" in auth:
                return "token"
        return method.removeprefix("v3")

    @property
    def region(self) -> str | None:
        return self.entry.get("region_name") or None

    @property
    def timeout(self) -> float | None:
        seconds = self.entry.get("api_timeout") or self.entry.get("timeout")
        try:
            return float(seconds) if seconds else None
        except (TypeError, ValueError):
            raise StokerError(
                f"The timeout of cloud '{self.name}' is not a number: {seconds}",
                hint="Give `api_timeout` in seconds.",
            ) from None

    @property
    def tls(self) -> Tls:
        def path(key: str) -> str | None:
            return os.path.expanduser(self.entry[key]) if self.entry.get(key) else None

        distrusted = str(self.entry.get("verify")).lower() in ("false", "no", "0")
        insecure = str(self.entry.get("insecure")).lower() in ("true", "yes", "1")
        return Tls(not (distrusted or insecure), path("cacert"), path("cert"), path("key"))

    def interface(self, service: ServiceInfo) -> str:
        general = self.entry.get("interface") or self.entry.get("endpoint_type") or "public"
        return str(self._for_service(service, "interface") or general).removesuffix("URL")

    def endpoint_override(self, service: ServiceInfo) -> str | None:
        return self._for_service(service, "endpoint_override") or self._for_service(
            service, "endpoint"
        )

    def _for_service(self, service: ServiceInfo, key: str) -> str | None:
        keys = (f"{name.replace('-', '_')}_{key}" for name in service.types)
        return next((str(self.entry[key]) for key in keys if self.entry.get(key)), None)


def is_configured(name: str) -> bool:
    """Whether clouds.yaml has a cloud of this name. Raises if the file cannot be read."""
    try:
        load_settings(name, None)
    except NotFound:
        return False
    return True


def load_settings(name: str | None, region: str | None) -> CloudSettings:
    """Read clouds.yaml, secure.yaml, vendor profiles and OS_* variables."""
    import openstack.config  # Slow, and not needed for a mapping.
    from keystoneauth1.exceptions import ClientException
    from openstack.exceptions import SDKException

    name = name or os.environ.get("OS_CLOUD") or None
    # The client applies variables to a named cloud too. The library alone would ignore them.
    overrides = _variables(*_OTHER_VARIABLES, *_AUTH_KEYS)
    if region:
        overrides["region_name"] = region
    try:
        with warnings.catch_warnings(action="ignore"), _raise_on_broken_files():
            files = openstack.config.OpenStackConfig()
            known = sorted(set(files.get_cloud_names()) - {"defaults", "envvars"})
            if name and name not in files.get_cloud_names():
                raise _unknown_cloud(name, known, files.config_filename)
            cloud_region = files.get_one(name, validate=False, **overrides)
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
    settings = CloudSettings(cloud_region.name, dict(cloud_region.config))
    if not name and "auth_url" not in settings.auth:
        choice = f" clouds.yaml has: {', '.join(known)}." if known else ""
        raise StokerError(f"No cloud is configured.{choice}", hint=_HOW_TO_CONFIGURE)
    return _with_password(settings)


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


def _variables(*keys: str) -> dict[str, Any]:
    return {key: value for key in keys if (value := os.environ.get(f"OS_{key.upper()}"))}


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


def _with_password(settings: CloudSettings) -> CloudSettings:
    """Ask for a password that was left out, as the client does."""
    auth = settings.auth
    if settings.method != "password" or "password" in auth or "username" not in auth:
        return settings
    if not (sys.stdin and sys.stdin.isatty()):
        return settings
    password = getpass.getpass(f"Password for {auth['username']} on {settings.name}: ")
    return CloudSettings(settings.name, {**settings.entry, "auth": {**auth, "password": password}})
