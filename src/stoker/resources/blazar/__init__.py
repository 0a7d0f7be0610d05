"""Blazar's leases and hosts."""

from stoker.resources.family import Family

FAMILY = Family(
    types={"OS::Blazar::Host": "reservation:Host", "OS::Blazar::Lease": "reservation:Lease"}
)
