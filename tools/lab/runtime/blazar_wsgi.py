"""Blazar's API, for which Blazar has only a factory function."""

from blazar.api import wsgi_app

application = wsgi_app.init_app()
