"""Finding Octavia's objects by name."""

from stoker.resources.lookup import ByName
from stoker.resources.octavia import api

balancer = ByName("load balancer", api.BALANCERS, prefer_own=True)
listener = ByName("listener", api.LISTENERS, prefer_own=True)
pool = ByName("pool", api.POOLS, prefer_own=True)
policy = ByName("L7 policy", api.POLICIES, prefer_own=True)
flavor = ByName("load balancer flavor", api.FLAVORS)
flavor_profile = ByName("flavor profile", api.FLAVOR_PROFILES)
zone = ByName("load balancer availability zone", api.ZONES, filtered=False)
zone_profile = ByName("availability zone profile", api.ZONE_PROFILES)
