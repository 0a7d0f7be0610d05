"""Octavia's flavors and availability zones, and their profiles."""

from collections.abc import Iterable

from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.octavia import api
from stoker.resources.rest import RestType


class Setting(RestType):
    natural_key = ("name",)
    users = api.BALANCERS
    user_field: str
    """The field by which the objects in `users` refer to it."""

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("name", self.name, properties["name"])] if properties["name"] else []

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        kind = self.users.path.rpartition("/")[2].removesuffix("s")
        command = "openstack loadbalancer" + ("" if self.users == api.BALANCERS else f" {kind}")
        return [
            Blocker(kind, id, user["name"], command=f"{command} delete {id}")
            for user in await ctx.cloud.list(self.users)
            if user.get(self.user_field) == ctx.physical_id and (id := user[self.users.id_key])
        ]


class Flavor(Setting):
    collection = api.FLAVORS
    fields = {"flavor_profile": "flavor_profile_id"}
    named_as = ("lb_flavor", "name")
    user_field = "flavor_id"


class FlavorProfile(Setting):
    collection = api.FLAVOR_PROFILES
    named_as = ("flavorprofile", "name")
    users = api.FLAVORS
    user_field = "flavor_profile_id"


class AvailabilityZone(Setting):
    collection = api.ZONES
    fields = {"availability_zone_profile": "availability_zone_profile_id"}
    named_as = ("lb_zone", "name")
    user_field = "availability_zone"


class AvailabilityZoneProfile(Setting):
    collection = api.ZONE_PROFILES
    named_as = ("availabilityzoneprofile", "name")
    users = api.ZONES
    user_field = "availability_zone_profile_id"
