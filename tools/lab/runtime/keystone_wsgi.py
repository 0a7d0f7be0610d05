"""Keystone's API, made safe for a server with threads.

Its middleware keeps the current request's token on an object that all requests share, so one
request could be judged by another's trust.
"""

import threading

from keystone.server.flask.request_processing.middleware.auth_context import AuthContextMiddleware

_current = threading.local()
AuthContextMiddleware.token = property(
    lambda self: getattr(_current, "token", None),
    lambda self, token: setattr(_current, "token", token),
)

from keystone.wsgi.api import application  # noqa: E402, F401
