"""Serves Horizon with heat-dashboard, in their own virtual environment.

The arguments are Keystone's URL and a folder for Horizon's files. It prints its own URL.
"""

import runpy
import shutil
import socketserver
import sys
from pathlib import Path
from wsgiref.simple_server import WSGIServer, make_server

import heat_dashboard
from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application
from openstack_dashboard.local import enabled

PLUGIN = Path(heat_dashboard.__file__).parent


class Server(socketserver.ThreadingMixIn, WSGIServer):
    request_queue_size = 100


def configure(keystone_url, folder):
    # The template generator calls no orchestration API, and its scripts are slow to compress.
    left_out = shutil.ignore_patterns("*generator*")
    enabled.__path__.append(
        str(shutil.copytree(PLUGIN / "enabled", folder / "on", ignore=left_out))
    )
    defaults = runpy.run_module("openstack_dashboard.settings")
    policies = shutil.copytree(defaults["POLICY_FILES_PATH"], folder / "policies")
    shutil.copytree(PLUGIN / "conf", policies, dirs_exist_ok=True)
    memory = "django.core.cache.backends.locmem.LocMemCache"
    chosen = {
        "ALLOWED_HOSTS": ["127.0.0.1"],
        # With the default size, the compressor's entries evict the sessions and each other.
        "CACHES": {"default": {"BACKEND": memory, "OPTIONS": {"MAX_ENTRIES": 100_000}}},
        "COMPRESS_MTIME_DELAY": 3600,
        "COMPRESS_ENABLED": True,
        "COMPRESS_OFFLINE": False,
        "OPENSTACK_KEYSTONE_URL": keystone_url,
        "POLICY_FILES_PATH": str(policies),
        "STATIC_ROOT": str(folder / "static"),
    }
    settings.configure(**{name: defaults[name] for name in defaults if name.isupper()} | chosen)
    plugin_settings = runpy.run_path(PLUGIN / "local_settings.d/_1699_orchestration_settings.py")
    settings.OPENSTACK_HEAT_STACK = plugin_settings["OPENSTACK_HEAT_STACK"]


if __name__ == "__main__":
    configure(sys.argv[1], Path(sys.argv[2]))
    server = make_server("127.0.0.1", 0, StaticFilesHandler(get_wsgi_application()), Server)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
