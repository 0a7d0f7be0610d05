"""Security groups and their rules: the Neutron and AWS types."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from difflib import get_close_matches
from typing import ClassVar

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, Duplicate, InUse
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import LAST_READ, Context, Difference, Impact
from stoker.model.values import Properties, Value, is_known
from stoker.resources import ordering
from stoker.resources.bodies import present
from stoker.resources.neutron import api, blockers
from stoker.resources.neutron.base import NeutronType, at_most_one
from stoker.resources.neutron.rules import (
    FIELDS,
    ICMP,
    NO_EGRESS,
    PROTOCOLS,
    Rule,
    protocol_name,
    protocol_number,
)

_EC2_REMOTES = ("CidrIp", "SourceSecurityGroupId", "SourceSecurityGroupName")
USUAL_DEFAULTS = [{"direction": "egress", "ethertype": ethertype} for ethertype in ("IPv4", "IPv6")]


class GroupBase(NeutronType):
    """A group has the rules that its properties list, and the cloud's default rules.

    As in Heat, listing any egress rule removes the default egress rules.
    """

    collection = api.SECURITY_GROUPS
    extension = "security-group"
    rule_lists: ClassVar[Mapping[str, str]]
    """By direction, the property that lists its rules."""

    @staticmethod
    def listed(properties: Properties, group: str) -> list[Rule]:
        raise NotImplementedError

    @staticmethod
    def entry(rule: Rule, group: str) -> Properties:
        """The inverse of `listed`, for one rule."""
        raise NotImplementedError

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        lists = {*self.rule_lists.values()}
        count = sum(len(ordering.entries(ctx.properties[name])) for name in lists)
        return {
            (api.NETWORK, "security_group"): 1,
            (api.NETWORK, "security_group_rule"): count + len(USUAL_DEFAULTS),
        }

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is None and "defaults" not in ctx.data:
            held = (await self.current(ctx))["security_group_rules"]
            ctx.data["defaults"] = [Rule.of(held_rule).fields for held_rule in held]
        elif changed is None or changed & {*self.rule_lists.values()}:
            await self.current(ctx, fresh=True)
        else:
            return
        missing, unwanted = await self._compare(ctx)
        # New rules go in first, so that traffic which both lists allow is never dropped.
        in_the_way = [held_rule for held_rule in unwanted if Rule.of(held_rule) in missing]
        for held_rule in in_the_way:
            await api.delete(ctx.cloud, api.SECURITY_GROUP_RULES, held_rule["id"])
        if missing:
            group = {"security_group_id": ctx.physical_id}
            body = {"security_group_rules": [rule.fields | group for rule in missing]}
            ctx.memo.pop(LAST_READ, None)
            await ctx.cloud.request(api.NETWORK, "POST", api.SECURITY_GROUP_RULES.path, json=body)
        for held_rule in unwanted:
            if held_rule not in in_the_way:
                ctx.memo.pop(LAST_READ, None)
                await api.delete(ctx.cloud, api.SECURITY_GROUP_RULES, held_rule["id"])

    async def observe(self, ctx: Context) -> Properties:
        """The lists include the cloud's default rules, but no rule that is a separate resource."""
        missing, unwanted = await self._compare(ctx)
        kept = [rule for rule in self._own_rules(ctx) if rule not in missing]
        return await super().observe(ctx) | self._as_lists(ctx, [*kept, *map(Rule.of, unwanted)])

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | self._as_lists(ctx, self._own_rules(ctx))

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name in self.rule_lists.values():  # A rule with one more key is another rule.
            return bool(wanted == actual)
        return super().matches(ctx, name, wanted, actual)

    async def drift(self, ctx: Context) -> Iterable[Difference]:
        """Of a list of rules, report only the rules that differ."""
        return [
            replace(
                each,
                expected=[rule for rule in each.expected if rule not in each.actual],
                actual=[rule for rule in each.actual if rule not in each.expected],
                partial=True,
            )
            if each.property in self.rule_lists.values()
            else each
            for each in await super().drift(ctx)
        ]

    def _as_lists(self, ctx: Context, rules: Iterable[Rule]) -> Properties:
        lists: Properties = {name: [] for name in self.rule_lists.values()}
        for rule in rules:
            entry = self.entry(rule, self.object_id(ctx))
            lists[self.rule_lists[rule.fields["direction"]]].append(entry)
        return lists

    def _own_rules(self, ctx: Context) -> list[Rule]:
        return list(wanted_rules(self.listed(ctx.properties, self.object_id(ctx)), ctx.data))

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        id = self.object_id(ctx)
        found = []
        for port in await ctx.cloud.list(api.PORTS, {"security_groups": id}):
            if id in port.get("security_groups", ()):
                command = f"openstack port unset --security-group {id} {port['id']}"
                found.append(replace(blockers.holder(ctx, port), command=command))
        return found + await self._foreign_rules(ctx)

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and (rules := await self._foreign_rules(ctx)):
            raise InUse(f"security group {ctx.physical_id} is still named by {rules[0]}")
        await super().delete(ctx)

    async def _foreign_rules(self, ctx: Context) -> list[Blocker]:
        """The rules in other people's groups that refer to this group.

        Neutron would delete them.
        """
        id = self.object_id(ctx)
        return [
            blockers.named("security group rule", rule)
            for rule in await api.having(ctx.cloud, api.SECURITY_GROUP_RULES, remote_group_id=id)
            if rule["security_group_id"] != id
            and not ctx.peer(rule["id"])
            and not ((group := ctx.peer(rule["security_group_id"])) and not group.external)
        ]

    async def _compare(self, ctx: Context) -> tuple[list[Rule], list[Json]]:
        """The group's missing rules, and its unwanted rules."""
        wanted = wanted_rules(self.listed(ctx.properties, self.object_id(ctx)), ctx.data)
        unwanted = []
        for held_rule in (await self.current(ctx))["security_group_rules"]:
            rule = Rule.of(held_rule)
            is_listed = rule in wanted and wanted[rule].description == rule.description
            if is_listed or ctx.peer(held_rule["id"]) or ctx.is_in_another_stack(held_rule["id"]):
                wanted.pop(rule, None)
            else:
                unwanted.append(held_rule)
        return list(wanted), unwanted


def wanted_rules(listed: list[Rule], data: Mapping[str, Value]) -> dict[Rule, Rule]:
    """A group's listed rules and remaining default rules, each under its own meaning."""
    own_egress = any(rule.is_egress for rule in listed)
    defaults = map(Rule.of, data.get("defaults", USUAL_DEFAULTS))
    wanted: dict[Rule, Rule] = {}
    for rule in [*listed, *(rule for rule in defaults if not (rule.is_egress and own_egress))]:
        if not NO_EGRESS.items() <= rule.fields.items():
            wanted.setdefault(rule, rule)
    return wanted


class SecurityGroup(GroupBase):
    unsent = {"rules"}
    resets = {"description": "", "stateful": True}
    rule_lists = {"ingress": "rules", "egress": "rules"}
    named_as = ("security_group", "name")

    @staticmethod
    def listed(properties: Properties, group: str) -> list[Rule]:
        rules = []
        for entry in properties["rules"] or []:
            if _names_a_group(entry):
                remote = {"remote_group_id": entry["remote_group_id"] or group}
                remote["remote_ip_prefix"] = None
            else:
                remote = {"remote_group_id": None}
            rules.append(Rule.of(entry | remote | {"protocol": protocol_name(entry["protocol"])}))
        return rules

    @staticmethod
    def entry(rule: Rule, group: str) -> Properties:
        entry = dict(rule.fields)
        if "remote_group_id" in entry:
            entry["remote_mode"] = "remote_group_id"
        if entry.get("remote_group_id") == group:
            del entry["remote_group_id"]
        return entry

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["name"] == "default":
            yield PropertyIssue("the name default is kept for a project's own group", "name")
        for entry in ordering.entries(properties["rules"]):
            yield from _protocol_issues(entry.get("protocol"), "rules")
            mode = entry.get("remote_mode")
            ignored = "remote_ip_prefix" if mode == "remote_group_id" else "remote_group_id"
            if isinstance(mode, str) and entry.get(ignored):
                message = f"a rule's {ignored} has no effect while its remote_mode is {mode}"
                if mode != "remote_group_id" and _names_a_group(entry):
                    message = f"in Heat, {message}, so Heat would open the rule to every address"
                yield PropertyIssue(message, "rules", f"set remote_mode to {ignored}", "warning")

    def expected(self, ctx: Context, name: str) -> Json:
        unset = name == "stateful" and ctx.properties[name] is None
        return {} if unset else super().expected(ctx, name)

    async def create_body(self, ctx: Context) -> Json:
        body = self.body(ctx.properties)
        can_choose = await ctx.cloud.supports(api.NETWORK, "stateful-security-group")
        if body.get("stateful") and not can_choose:
            del body["stateful"]
        return body


def _names_a_group(rule: Properties) -> bool:
    """Without its `remote_group_id`, a rule with no prefix would admit every address."""
    if rule.get("remote_mode") == "remote_group_id":
        return True
    return bool(rule.get("remote_group_id")) and not rule.get("remote_ip_prefix")


class EC2SecurityGroup(GroupBase):
    fields = {"GroupDescription": "description"}
    unsent = {"SecurityGroupIngress", "SecurityGroupEgress"}
    without_effect = {"VpcId": "a Neutron security group serves its whole project"}
    rule_lists = {"ingress": "SecurityGroupIngress", "egress": "SecurityGroupEgress"}

    @staticmethod
    def listed(properties: Properties, group: str) -> list[Rule]:
        return [
            _ec2_rule(entry, direction)
            for direction, name in EC2SecurityGroup.rule_lists.items()
            for entry in properties[name] or []
        ]

    @staticmethod
    def entry(rule: Rule, group: str) -> Properties:
        fields = rule.fields
        everywhere = "::/0" if fields["ethertype"] == "IPv6" else "0.0.0.0/0"
        source = fields.get("remote_group_id")
        return present(
            IpProtocol=fields.get("protocol", "-1"),
            FromPort=str(fields.get("port_range_min", "")),
            ToPort=str(fields.get("port_range_max", "")),
            CidrIp=None if source else fields.get("remote_ip_prefix", everywhere),
            SourceSecurityGroupId=source,
        )

    def normalise(self, properties: Properties) -> Properties:
        """An empty source stays empty, so that `property_issues` can refuse the rule."""
        name, normal = "SecurityGroupIngress", super().normalise(properties)
        if any(map(_has_empty_source, ordering.entries(properties.get(name)))):
            return normal | {name: properties[name]}
        return normal

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        for name in self.rule_lists.values():
            for entry in ordering.entries(properties[name]):
                yield from _protocol_issues(entry.get("IpProtocol"), name)
                for key in ("FromPort", "ToPort"):
                    port = entry.get(key)
                    if isinstance(port, str) and not port.removeprefix("-").isdecimal():
                        yield PropertyIssue(f"{key} is {port!r}, which is not a number", name)
                if entry.get("SourceSecurityGroupOwnerId"):
                    message = "SourceSecurityGroupOwnerId has no effect: the group is enough"
                    yield PropertyIssue(message, name, severity="warning")
        for entry in ordering.entries(properties["SecurityGroupIngress"]):
            if _has_empty_source(entry):
                message = "a rule's source is empty, which would admit every address"
                advice = "give a CidrIp or a source group. For every address, give 0.0.0.0/0"
                yield PropertyIssue(message, "SecurityGroupIngress", advice)


def _has_empty_source(entry: Properties) -> bool:
    remotes = [entry.get(key) for key in _EC2_REMOTES]
    return "" in remotes and not any(remotes)


def _ec2_rule(entry: Properties, direction: str) -> Rule:
    protocol = protocol_name(entry["IpProtocol"])
    low, high = (int(entry[key] or -1) for key in ("FromPort", "ToPort"))
    if protocol is None:
        low = high = -1
    elif low == 0 and protocol_number(protocol) not in ICMP:
        low, high = 1, max(high, 1)  # AWS counts ports from 0, and Neutron from 1.
    group = entry["SourceSecurityGroupId"] or entry["SourceSecurityGroupName"]
    cidr = None if group else entry["CidrIp"]
    fields = {
        "direction": direction,
        "ethertype": "IPv6" if cidr and ":" in cidr else "IPv4",
        "protocol": protocol,
        "port_range_min": low if low >= 0 else None,
        "port_range_max": high if high >= 0 else None,
        "remote_ip_prefix": cidr,
        "remote_group_id": group,
    }
    return Rule.of(fields)


def _protocol_issues(protocol: Value, name: str) -> Iterator[PropertyIssue]:
    if not isinstance(protocol, str) or protocol_name(protocol) is None:
        return
    number = protocol_number(protocol)
    if number is None or number > 255:
        close = get_close_matches(protocol.lower(), PROTOCOLS, n=1)
        advice = f"did you mean {close[0]}?" if close else "give a name or a number up to 255"
        yield PropertyIssue(f"{protocol!r} is not a protocol", name, advice)


class SecurityGroupRule(NeutronType):
    collection = api.SECURITY_GROUP_RULES
    extension = "security-group"
    fields = {"security_group": "security_group_id", "remote_group": "remote_group_id"}
    resets = dict.fromkeys(("port_range_min", "port_range_max", "remote_group", "remote_ip_prefix"))
    name_field = None
    natural_key = ("security_group_id", *FIELDS)
    quota = "security_group_rule"

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, protocol_name(value) if name == "protocol" else value)

    def decode(self, name: str, found: Json) -> Properties:
        decoded = super().decode(name, found)
        return {name: "any"} if decoded == {"protocol": None} else decoded

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if self.fields.get(name, name) not in FIELDS:
            return super().matches(ctx, name, wanted, actual)
        held = ctx.memo[LAST_READ]
        is_same_rule = Rule.of(held) == Rule.of(self.body(ctx.properties))
        return is_same_rule or Rule.of(held) == Rule.of(held | self.encode(name, wanted))

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from at_most_one(properties, "remote_group", "remote_ip_prefix")
        yield from _protocol_issues(properties["protocol"], "protocol")
        low, high = properties["port_range_min"], properties["port_range_max"]
        has_ports = protocol_number(properties["protocol"]) not in (*ICMP, None)
        if has_ports and isinstance(low, int) and isinstance(high, int) and low > high:
            yield PropertyIssue("port_range_min is above port_range_max", "port_range_min")

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return [ordering.rules_of(properties["security_group"])]

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        plain = {name: value for name, value in properties.items() if name not in self.fields}
        if is_known(plain):
            meaning = Rule.of(self.body(properties)).meaning
            yield Claim("rule", properties["security_group"], meaning)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        respelled = "protocol" in changed and is_known(after["protocol"])
        if respelled and protocol_number(before["protocol"]) == protocol_number(after["protocol"]):
            changed = changed - {"protocol"}
        return super().impact(before, after, changed)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        """Only the spelling of the protocol has changed."""

    async def with_key(self, ctx: Context, collection: Collection, key: Json) -> list[Json]:
        group = await ctx.cloud.get(api.SECURITY_GROUPS, key["security_group_id"])
        rules = group["security_group_rules"] if group else []
        return [rule for rule in rules if Rule.of(rule) == Rule.of(key)]

    async def create(self, ctx: Context) -> None:
        """Neutron refuses a duplicate, so a rule that the group has anyway is shared with it."""
        rule = Rule.of(body := self.body(ctx.properties))
        is_foreign = _is_foreign_group(ctx)
        is_shared = (
            rule in map(Rule.of, USUAL_DEFAULTS) if is_foreign else _as_group_rule(ctx, rule)
        )
        if is_shared and "" not in ctx.parts:
            for existing in await self.with_key(ctx, self.collection, body):
                if _fits(rule, Rule.of(existing)):
                    ctx.data["borrowed"] = is_foreign
                    ctx.identify(existing["id"])
                    return
                if not is_foreign:  # A rule's description cannot be changed.
                    await api.delete(ctx.cloud, self.collection, existing["id"])
        try:
            await super().create(ctx)
        except Duplicate as error:
            raise Duplicate(
                f"its security group has an equal rule: {error.message}",
                hint="Delete that rule, or take this resource out of the template.",
            ) from error

    async def delete(self, ctx: Context) -> None:
        """A rule that the group has anyway stays, with the group's description."""
        body = self.body(ctx.properties)
        wanted = _as_group_rule(ctx, Rule.of(body))
        if ctx.data.get("borrowed") or (wanted and _fits(Rule.of(body), wanted)):
            return
        await super().delete(ctx)
        if wanted and not await self.with_key(ctx, self.collection, body):
            group = {"security_group_id": body["security_group_id"]}
            await self.send(ctx, "POST", wanted.fields | group)


def _fits(rule: Rule, equal: Rule) -> bool:
    """Whether an equal rule also has the description that `rule` asks for, if it asks for any."""
    return rule.description in ("", equal.description)


def _is_foreign_group(ctx: Context) -> bool:
    group = ctx.peer(ctx.properties["security_group"] or "")
    return group is None or group.external


def _as_group_rule(ctx: Context, rule: Rule) -> Rule | None:
    """The equal rule that the stack's group lists or has by default, if there is such a rule."""
    id = ctx.properties["security_group"] or ""
    group, peer = ctx.peer(id), ctx.peers.get(id)
    if not group or not peer or group.external:
        return None
    kind = SecurityGroup if "rules" in peer.properties else EC2SecurityGroup
    return wanted_rules(kind.listed(peer.properties, id), group.data).get(rule)
