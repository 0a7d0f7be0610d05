"""Passes requests to the lab's Keystone, and replaces the object store in each token's catalog.

Usage: catalog_proxy.py HOST PORT KEYSTONE_PORT URL. `{project}` in URL is the project's ID.
"""

import json
import sys
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOST, PORT, KEYSTONE_PORT, URL = sys.argv[1:]


def with_gateway(body: bytes) -> bytes:
    document = json.loads(body)
    token = document["token"]
    for service in token.get("catalog", ()):
        if service["type"] == "object-store":
            for endpoint in service["endpoints"]:
                endpoint["url"] = URL.format(project=token["project"]["id"])
    return json.dumps(document).encode()


class Proxy(BaseHTTPRequestHandler):
    def forward(self) -> None:
        keystone = HTTPConnection(HOST, int(KEYSTONE_PORT))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        keystone.request(self.command, self.path, sent, dict(self.headers))
        reply = keystone.getresponse()
        body = reply.read()
        keystone.close()
        if body and reply.status < 300 and self.path.startswith("/v3/auth/tokens"):
            body = with_gateway(body)
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = forward


ThreadingHTTPServer((HOST, int(PORT)), Proxy).serve_forever()
