"""Loads keystoneauth's authentication plugins, and finds the values for their options.

keystoneauth is slow to import, so each function imports it when it is called.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from stoker.model.errors import StokerError

SCOPE_OPTIONS = ("project_", "domain_", "system_scope", "trust_id")
"""The prefixes of the options that say what a token is for."""
REMOTE_SETTINGS = (
    "remote_project_id",
    "remote_project_name",
    "remote_project_domain_id",
    "remote_project_domain_name",
)
"""The scope on another Keystone, which `service_provider` names."""


def choose_plugin(auth_type: object, given: Mapping[str, Any]) -> str:
    """The plugin's name. The default gives way to the method that the credentials imply."""
    name = str(auth_type or "password")
    if name == "password" and not given.get("password"):
        if given.get("application_credential_secret"):
            return "v3applicationcredential"
        if given.get("token"):
            return "v3token"
    # The unversioned plugins would spend a request to learn that Keystone has only version 3.
    return f"v3{name}" if name in ("password", "token") else name


def plugin_options(plugin: str, factors: Sequence[str] = ()) -> list[Any]:
    """keystoneauth's `Opt` objects for a plugin, and for the factors of `v3multifactor`."""
    from keystoneauth1 import exceptions, loading

    try:
        names = (plugin, *factors) if plugin == "v3multifactor" else (plugin,)
        by_name = {opt.dest: opt for name in names for opt in loading.get_plugin_options(name)}
    except exceptions.NoMatchingPlugin as error:
        raise StokerError(
            f"The authentication method '{error.name}' is not installed.",
            hint="Install its package beside Stoker, or set `auth_type` to one of: "
            f"{', '.join(sorted(loading.get_available_plugin_names()))}.",
        ) from error
    return list(by_name.values())


def option_values(plugin: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Pick a plugin's options out of all the settings, and fill in the default domain."""
    factors = given.get("auth_methods") or []
    factors = factors.split(",") if isinstance(factors, str) else list(factors)
    options, values = plugin_options(plugin, factors), {}
    for option in options:
        names = (option.dest, option.name, *(old.name for old in option.deprecated))
        if value := next(filter(None, (given.get(n.replace("-", "_")) for n in names)), None):
            convert = option.type if option.type in (int, float) else str
            values[option.dest] = factors if option.dest == "auth_methods" else convert(value)

    if plugin == "v3applicationcredential":
        # The credential includes its project, and Keystone refuses a separate scope.
        values = {key: value for key, value in values.items() if not key.startswith(SCOPE_OPTIONS)}
    elif "trust_id" in values:
        values = {key: value for key, value in values.items() if not key.startswith("project_")}
    kind = "name" if given.get("default_domain_name") else "id"
    default = given.get(f"default_domain_{kind}") or given.get("default_domain") or "default"
    declared = {option.dest for option in options}
    for name, domain in (("username", "user_domain"), ("project_name", "project_domain")):
        keys = {f"{domain}_id", f"{domain}_name"}
        if name in values and keys <= declared and keys.isdisjoint(values):
            values[f"{domain}_{kind}"] = str(default)
    return values


def load_plugin(name: str, values: Mapping[str, Any], entry: Mapping[str, Any]) -> Any:
    from keystoneauth1 import loading
    from keystoneauth1.identity.v3 import Keystone2Keystone

    plugin: Any = loading.get_plugin_loader(name).load_from_options(**values)
    if not entry.get("service_provider"):
        return plugin
    scope: Any = {key.removeprefix("remote_"): entry.get(key) for key in REMOTE_SETTINGS}
    return Keystone2Keystone(plugin, entry["service_provider"], **scope)
