"""The 13 template versions, with the keywords, sections and functions of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from stoker.template.functions import lookups, strings, structures, yaql_function
from stoker.template.functions.arguments import Function, pure


@dataclass(frozen=True, slots=True)
class TemplateDialect:
    """How HOT or CloudFormation spells each part of a template."""

    is_hot: bool

    def __call__(self, word: str) -> str:
        return word if self.is_hot else word.title().replace("_", "")


HOT, CFN = TemplateDialect(is_hot=True), TemplateDialect(is_hot=False)


@dataclass(frozen=True, slots=True, eq=False)
class TemplateVersion:
    key: str
    date: str
    functions: Mapping[str, Function]
    alias: str | None = None
    condition_functions: Mapping[str, Function] = field(default_factory=dict)
    conditional: str | None = None
    """The name of the `if` function, which is special because it evaluates only one branch."""
    removed: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return f"{self.key}.{self.date}"

    @property
    def dialect(self) -> TemplateDialect:
        return HOT if self.key == "heat_template_version" else CFN

    def since(self, date: str) -> bool:
        """Whether this is a HOT version of that date or later."""
        return self.dialect.is_hot and self.date >= date

    @property
    def function_names(self) -> list[str]:
        return sorted([*self.functions, *filter(None, [self.conditional])])

    @property
    def sections(self) -> list[str]:
        own = ["parameter_groups"] if self.dialect.is_hot else ["mappings"]
        names = ["description", "parameters", "resources", "outputs", *own]
        names += ["conditions"] * bool(self.conditional)
        keys = [self.key] if self.dialect.is_hot else [_AWS.key, _HEAT_CFN.key]
        return [*keys, *map(self.dialect, names)]

    @property
    def resource_keys(self) -> list[str]:
        names = ["type", "properties", "metadata", "depends_on", "deletion_policy"]
        names += ["update_policy", "description"] + ["condition"] * bool(self.conditional)
        return [*map(self.dialect, names)] + ["external_id"] * self.since("2016-10-14")

    @property
    def deletion_policies(self) -> list[str]:
        policies = ["Delete", "Retain", "Snapshot"]
        return policies + [policy.lower() for policy in policies] * self.since("2016-10-14")


_CFN_FUNCTIONS: dict[str, Function] = {
    "Fn::Base64": pure(strings.base64),
    "Fn::GetAZs": lookups.availability_zones,
    "Fn::Join": pure(strings.join_strings),
    "Fn::MemberListToMap": pure(structures.member_list_to_map),
    "Fn::Replace": pure(strings.cfn_replace),
    "Fn::ResourceFacade": partial(
        lookups.resource_facade, names=("Metadata", "DeletionPolicy", "UpdatePolicy")
    ),
    "Fn::Select": pure(structures.select),
    "Fn::Split": pure(strings.cfn_split),
    # The compiler turns a Ref to a resource into get_resource.
    "Ref": lookups.ref_parameter,
}
_AND, _OR = (partial(lookups.and_or, decisive=decisive) for decisive in (False, True))

_HEAT_CFN = TemplateVersion(
    "HeatTemplateFormatVersion",
    "2012-12-12",
    {
        **_CFN_FUNCTIONS,
        "Fn::FindInMap": lookups.find_in_map,
        "Fn::GetAtt": partial(lookups.get_attr, least=2, most=2, passes_path=False),
    },
)
_AWS = TemplateVersion(
    "AWSTemplateFormatVersion",
    "2010-09-09",
    _HEAT_CFN.functions,
    conditional="Fn::If",
    condition_functions={
        "Fn::And": _AND,
        "Fn::Equals": pure(structures.equals),
        "Fn::FindInMap": lookups.find_in_map,
        "Fn::Not": lookups.cfn_negation,
        "Fn::Or": _OR,
        "Ref": lookups.ref_parameter,
    },
)


def _hot_versions() -> list[TemplateVersion]:
    versions = [TemplateVersion("heat_template_version", "", _CFN_FUNCTIONS)]

    def release(
        date: str,
        alias: str | None = None,
        *,
        drop: frozenset[str] = frozenset(),
        conditions: Mapping[str, Function] = {},
        **added: Function,
    ) -> None:
        last = versions[-1]
        kept = {name: function for name, function in last.functions.items() if name not in drop}
        condition_functions = {**last.condition_functions, **conditions}
        versions.append(
            replace(
                last,
                date=date,
                alias=alias,
                functions=kept | added,
                removed=last.removed | drop,
                condition_functions=condition_functions,
                conditional="if" if condition_functions else None,
            )
        )

    release(
        "2013-05-23",
        get_attr=partial(lookups.get_attr, least=2, passes_path=False),
        get_file=lookups.get_file,
        get_param=lookups.get_param,
        get_resource=lookups.get_resource,
        list_join=pure(strings.join_strings),
        resource_facade=lookups.resource_facade,
        str_replace=pure(partial(strings.str_replace, as_json=False)),
    )
    release(
        "2014-10-16",
        drop=frozenset(_CFN_FUNCTIONS) - {"Fn::Select"},
        get_attr=partial(lookups.get_attr, least=2),
    )
    release(
        "2015-04-30",
        digest=pure(strings.digest),
        repeat=pure(partial(structures.repeat, over_maps=False, can_pair=False)),
    )
    release(
        "2015-10-15",
        drop=frozenset({"Fn::Select"}),
        get_attr=lookups.get_attr,
        list_join=pure(strings.join_lists),
        str_replace=pure(strings.str_replace),
        str_split=pure(strings.str_split),
    )
    release("2016-04-08", map_merge=pure(structures.map_merge))
    release(
        "2016-10-14",
        "newton",
        conditions={
            "and": _AND,
            "equals": pure(structures.equals),
            "get_param": lookups.get_param,
            "not": lookups.negation,
            "or": _OR,
        },
        map_replace=pure(structures.map_replace),
        repeat=pure(partial(structures.repeat, can_pair=False)),
        yaql=yaql_function.yaql,
    )
    release(
        "2017-02-24",
        "ocata",
        filter=pure(structures.filter_list),
        str_replace_strict=pure(partial(strings.str_replace, all_used=True)),
    )
    release(
        "2017-09-01",
        "pike",
        conditions={"contains": pure(structures.contains), "yaql": yaql_function.yaql},
        contains=pure(structures.contains),
        list_concat=pure(structures.list_concat),
        list_concat_unique=pure(structures.list_concat_unique),
        make_url=pure(strings.make_url),
        repeat=pure(structures.repeat),
        str_replace_vstrict=pure(partial(strings.str_replace, all_used=True, none_empty=True)),
    )
    release("2018-03-02", "queens")
    release("2018-08-31", "rocky")
    release("2021-04-16", "wallaby")
    return versions[1:]


VERSIONS = [_AWS, _HEAT_CFN, *_hot_versions()]
"""The HOT versions are in order of age."""

GROUP_VERSION = next(version for version in VERSIONS if version.date == "2015-04-30")
"""Heat writes a group's members into a template of this version, and evaluates that template."""
