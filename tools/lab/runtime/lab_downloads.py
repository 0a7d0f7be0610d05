"""A web server for Glance to import from. Every path under /images/ is 1 KiB of zeros."""

from flask import Flask

application = Flask(__name__)


@application.get("/images/<path:_name>")
def image(_name):
    return bytes(1024), {"Content-Type": "application/octet-stream"}
