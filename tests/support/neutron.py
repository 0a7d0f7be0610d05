"""Short helpers for Neutron calls, for tests that use a rest.Client."""

MISSING = "11111111-1111-4111-8111-111111111111"


def _key(path):
    plural = path.rpartition("/")[2].replace("-", "_")
    return plural[:-3] + "y" if plural.endswith("ies") else plural[:-1]


def refusal(reply):
    """The status and the type of an error."""
    assert reply.status >= 400, reply
    return reply.status, reply.json["NeutronError"]["type"]


class Neutron:
    """`create` and `update` must succeed. `post`, `put`, `act` and `delete` return the reply."""

    def __init__(self, client):
        self.client = client
        self.project_id = client.project_id

    def request(self, method, path, body=None, headers=None):
        return self.client.request("network", method, f"/v2.0/{path}", body, headers)

    def create(self, path, **attributes):
        return self.client.create("network", f"/v2.0/{path}", {_key(path): attributes})

    def post(self, path, **attributes):
        reply = self.request("POST", path, {_key(path): attributes})
        if reply.status < 300:
            created = reply.json[_key(path)]
            self.client.defer(self.client.remove, "network", f"/v2.0/{path}/{created['id']}")
        return reply

    def put(self, path, target, **attributes):
        return self.request("PUT", f"{path}/{target['id']}", {_key(path): attributes})

    def update(self, path, target, **attributes):
        reply = self.put(path, target, **attributes)
        assert reply.status == 200, reply
        return reply.json[_key(path)]

    def act(self, path, target, action, /, **body):
        return self.request("PUT", f"{path}/{target['id']}/{action}", body)

    def delete(self, path, target):
        return self.request("DELETE", f"{path}/{target['id']}")

    def show(self, path, target):
        return self.client.get("network", f"/v2.0/{path}/{target['id']}")[_key(path)]

    def find(self, path, query):
        plural = path.rpartition("/")[2].replace("-", "_")
        return self.client.get("network", f"/v2.0/{path}?{query}")[plural]

    @property
    def public(self):
        return self.find("networks", "name=public&router:external=true")[0]

    def subnet(self, cidr="10.1.0.0/24", network=None, **attributes):
        network_id = (network or self.create("networks"))["id"]
        version = 6 if ":" in cidr else 4
        return self.create(
            "subnets", network_id=network_id, cidr=cidr, ip_version=version, **attributes
        )

    def port(self, subnet, **attributes):
        return self.create("ports", network_id=subnet["network_id"], **attributes)

    def router(self, *subnets, gateway=True):
        info = {"network_id": self.public["id"]} if gateway else None
        router = self.create("routers", external_gateway_info=info)
        for subnet in subnets:
            assert self.add_interface(router, subnet_id=subnet["id"]).status == 200
        return router

    def add_interface(self, router, **body):
        self.client.defer(lambda: self.remove_interface(router, **body))
        return self.act("routers", router, "add_router_interface", **body)

    def remove_interface(self, router, **body):
        return self.act("routers", router, "remove_router_interface", **body)
