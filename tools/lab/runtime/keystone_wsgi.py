"""Keystone's API, made safe for a server with threads.

Its middleware keeps the current request's token on an object that all requests share, so one
request could be judged by another's trust. It also reads the cache of the thread's previous
request, in which a revoked token may still be valid.
"""

import threading

from keystone.server.flask.request_processing.middleware.auth_context import AuthContextMiddleware
from keystone.wsgi.api import application as keystone
from oslo_context.context import RequestContext

_current = threading.local()
AuthContextMiddleware.token = property(
    lambda self: getattr(_current, "token", None),
    lambda self, token: setattr(_current, "token", token),
)


def application(environ, start_response):
    RequestContext(overwrite=True)
    return keystone(environ, start_response)
