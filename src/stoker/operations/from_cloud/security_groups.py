"""Puts each rule in its group's `rules`, unless that would make groups wait for each other."""

from collections import defaultdict
from collections.abc import Set

from stoker.engine.graph import Edge, Graph
from stoker.model.values import Properties
from stoker.operations.from_cloud.draft import Draft, Drafts, without_defaults
from stoker.operations.from_cloud.kinds import RULE
from stoker.operations.from_cloud.relations import stock_rules
from stoker.resources.neutron.rules import NO_EGRESS, Rule
from stoker.resources.neutron.security_group import USUAL_DEFAULTS, SecurityGroup
from stoker.sweep.kinds import Item


def refine(drafts: Drafts, named: Set[Item]) -> None:
    """The drafts of the rules that go into a group are removed."""
    inline = [
        rule.item
        for rule in drafts.of(RULE)
        if rule.item not in named and drafts.project.parents.get(rule.item) in drafts.by_item
    ]
    cyclic = _cyclic_pairs(drafts, inline)
    rules: dict[str, list[Rule]] = defaultdict(list)
    for rule in inline:
        group, remote = rule.body["security_group_id"], rule.body["remote_group_id"]
        if (group, remote) not in cyclic:
            rules[group].append(Rule.of(rule.body))
            del drafts.by_item[rule]
    for draft in drafts.of("security group"):
        _list_rules(drafts, draft, rules[draft.item.id])


def inexpressible(items: Set[Item]) -> dict[Item, str]:
    rules = (item for item in items if item.body.get("remote_address_group_id"))
    return dict.fromkeys(rules, "a template cannot name an address group")


def _cyclic_pairs(drafts: Drafts, rules: list[Item]) -> set[tuple[str, str]]:
    """The IDs of a group and of a remote group, for each reference that would close a cycle."""
    pairs = {
        (drafts.project.parents[rule], remote.item)
        for rule in rules
        if (remote := drafts.get("security group", rule.body["remote_group_id"]))
    }
    ordered = sorted(pairs, key=lambda pair: [(group.name, group.id) for group in pair])
    dropped = Graph[str]().link_where_possible(Edge(a.id, b.id, "") for a, b in ordered)
    return {(edge.node, edge.needs) for edge in dropped}


def _list_rules(drafts: Drafts, draft: Draft, rules: list[Rule]) -> None:
    group = draft.item
    egress = [rule for rule in rules if rule.is_egress]
    if set(egress) == set(stock_rules(group)) and not any(rule.description for rule in egress):
        rules = [rule for rule in rules if not rule.is_egress]
    elif not egress:
        rules = [*rules, Rule.of(NO_EGRESS)]

    def order(rule: Rule) -> tuple[object, ...]:
        remote = drafts.project.get("security group", rule.fields.get("remote_group_id"))
        port = rule.fields.get("port_range_min", -1)
        return rule.is_egress, port, str(remote), str(rule.meaning)

    entries = [SecurityGroup.entry(rule, group.id) for rule in sorted(rules, key=order)]
    draft.drop("rules")
    if kept := without_defaults({"rules": entries}, draft.type.schema.properties, {}):
        draft.properties["rules"] = [_protocol_first(entry) for entry in kept["rules"]]
    # An update keeps the rules that the group is recorded to have by default.
    parts = set(drafts.project.parts_of(group))
    left_out = [Rule.of(rule.body).fields for rule in inexpressible(parts)]
    draft.data["defaults"] = [*USUAL_DEFAULTS, *left_out]


def _protocol_first(entry: Properties) -> Properties:
    leading = ("description", "direction", "ethertype", "protocol")
    return {key: entry[key] for key in leading if key in entry} | entry
