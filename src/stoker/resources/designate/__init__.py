"""DNS: Designate's zones and record sets, and the retired domain and record types."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Designate::Zone": "zone:Zone",
        "OS::Designate::RecordSet": "recordset:RecordSet",
        "OS::Designate::Domain": "zone:Zone",
        "OS::Designate::Record": "record:Record",
    },
    lookups={"zone": "zone:lookup"},
    quotas={"dns": "zone:free_quota"},
)
