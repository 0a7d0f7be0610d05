"""Turn a plug-in on or off, with a file that overrides the configuration of a core service."""

from pathlib import Path

from . import config
from .services import Service
from .settings import HOME


def enable(plugin: Service) -> None:
    _file(plugin).parent.mkdir(exist_ok=True)
    config.render(_file(plugin).name, plugin.extends, _file(plugin))


def disable(plugin: Service) -> None:
    _file(plugin).unlink(missing_ok=True)


def is_enabled(plugin: Service) -> bool:
    return _file(plugin).exists()


def _file(plugin: Service) -> Path:
    """oslo.config reads ~/PROJECT.conf.d, and $LAB_HOME is the home folder of the services."""
    return HOME / f"{plugin.extends}.conf.d" / f"{plugin.name}.conf"
