"""The openings of Neutron's objects: rules open to all, floating IPs, and no port security.

Any value may be Unknown. A rule whose source is Unknown does not count as open.
"""

from collections.abc import Iterator

from stoker.model.opening import ALL_PORTS, Opening
from stoker.model.values import Properties, Value, is_known
from stoker.resources.compare import as_range
from stoker.resources.neutron.rules import ICMP, protocol_name, protocol_number


def of_rule(rule: Properties, group: Value = None) -> Iterator[Opening]:
    """`rule` has Neutron's field names. A rule with no source admits every address."""
    prefix = rule.get("remote_ip_prefix")
    remote = as_range(prefix)
    if rule.get("direction") != "ingress" or rule.get("remote_group_id"):
        return
    if prefix and (remote is None or remote.prefixlen):
        return
    source = str(remote or ("::/0" if rule.get("ethertype") == "IPv6" else "0.0.0.0/0"))
    given, low, high = map(rule.get, ("protocol", "port_range_min", "port_range_max"))
    if not is_known([given, low, high]):
        description = f"opens ports that are not known yet to {source}"
        yield Opening(description, (group, source, given, low, high))
    elif not (protocol := protocol_number(given)):
        yield Opening(f"opens all traffic to {source}", (group, source))
    else:
        traffic, ports = _traffic(protocol_name(given), protocol in ICMP, low, high)
        yield Opening(f"opens {traffic} to {source}", (group, source), protocol, ports)


def _traffic(
    protocol: str | None, is_icmp: bool, low: int | None, high: int | None
) -> tuple[str, tuple[int, int]]:
    if low is None or (not is_icmp and low <= 1 and high == ALL_PORTS[1]):
        return f"all {protocol}", ALL_PORTS
    if is_icmp:  # The two numbers are a type and a code.
        return f"{protocol} type {low}", (low, low)
    if high in (None, low):
        return f"{protocol}/{low}", (low, low)
    return f"{protocol}/{low}-{high}", (low, high or low)


def of_ec2_rule(entry: Properties) -> Iterator[Opening]:
    def port(value: Value) -> Value:
        if not is_known(value):
            return value
        return int(value) if str(value).isdecimal() else None

    rule = {
        "direction": "ingress" if entry else None,
        "remote_ip_prefix": entry.get("CidrIp"),
        "remote_group_id": entry.get("SourceSecurityGroupId")
        or entry.get("SourceSecurityGroupName"),
        "protocol": entry.get("IpProtocol"),
        "port_range_min": port(entry.get("FromPort")),
        "port_range_max": port(entry.get("ToPort")),
    }
    return of_rule(rule)


def of_binding(floating_ip: Value, holder: Value) -> Iterator[Opening]:
    if holder:
        yield Opening("binds a floating IP", ("floating IP", floating_ip, holder))


def of_port_security(properties: Properties, subject: Value = None) -> Iterator[Opening]:
    """For a port or a network. `value_specs` can set the same field."""
    sources = (properties, properties.get("value_specs"))
    values = [given.get("port_security_enabled") for given in sources if isinstance(given, dict)]
    if any(str(value).lower() == "false" for value in values):
        yield Opening("switches port security off", ("port security", subject))
