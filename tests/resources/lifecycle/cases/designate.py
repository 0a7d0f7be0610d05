"""Zones and record sets, and the retired domains and records."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange


def holding(*records):
    return lambda found: sorted(found) == sorted(records)


ZONES = Case(
    "zones",
    minimal="""
        zone: {type: OS::Designate::Zone, properties: {name: UNIQUE.example., email: a@example.org}}
        records:
          type: OS::Designate::RecordSet
          properties: {zone: {get_resource: zone}, type: A, records: [192.0.2.1]}
    """,
    full="""
        zone: {ttl: 600, description: ours}
        records: {name: www, ttl: 60, description: ours, records: [192.0.2.1, 192.0.2.2]}
        below:
          type: OS::Designate::Zone
          properties: {name: sub.UNIQUE.example., email: a@example.org}
    """,
    expect={"zone.serial": bool, "zone.show.ttl": 600, "records.show.name": "www.UNIQUE.example."},
    changes=[
        Change(
            "in place",
            """
            zone: {ttl: null, description: null, email: b@example.org}
            records: {ttl: null, description: null, records: [192.0.2.3]}
            """,
            expect={
                "zone.show.ttl": 3600,
                "records.show.ttl": None,
                "records.show.records": ["192.0.2.3"],
            },
        ),
        Change(
            "a CNAME takes the name over",
            "records: {name: www.UNIQUE.example., type: CNAME, records: [elsewhere.example.]}",
            replaces="records",
        ),
    ],
    outside_changes=[
        OutsideChange(
            "records",
            "dns",
            "PUT",
            "/zones/<zone>/recordsets/<records>",
            {"records": ["192.0.2.9"]},
        )
    ],
)

DOMAINS = Case(
    "domains",
    minimal="""
        domain:
          type: OS::Designate::Domain
          properties: {name: UNIQUE.example., email: a@example.org}
        first:
          type: OS::Designate::Record
          properties:
            domain: {get_resource: domain}
            name: UNIQUE.example.
            type: MX
            data: a.mail.
            priority: 1
    """,
    full="""
        domain: {ttl: 600, description: ours}
        first: {ttl: 60}
        second:
          type: OS::Designate::Record
          properties:
            domain: {get_resource: domain}
            name: UNIQUE.example.
            type: MX
            data: b.mail.
            priority: 2
    """,
    expect={"domain.serial": bool, "second.show.records": holding("1 a.mail.", "2 b.mail.")},
    changes=[
        Change(
            "one value goes and the other changes",
            "{second: null, first: {priority: 5}}",
            replaces="first",
            expect={"first.show.records": ["5 a.mail."], "first.show.ttl": 60},
        )
    ],
)

CASES = [ZONES, DOMAINS]
