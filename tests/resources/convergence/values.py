"""Proposes values for a property: from values.yaml, the lifecycle cases and the schema."""

import json
from pathlib import Path

import yaml

TABLES = yaml.load(Path(__file__).with_name("values.yaml").read_text(), yaml.CSafeLoader)


def listed(table, type, name):
    """A table's entry for the property. A key may name several properties, and `*` is any type."""
    for owner in (type, "*"):
        for types, entries in TABLES[table].items():
            for names, entry in entries.items() if owner in types.split() else ():
                if name in names.split() or names == "*":
                    return entry
    return None


def candidates(type, name, schema, from_cases):
    """The values to try, best first. The caller drops those that a fresh create refuses."""
    values = listed("values", type, name)
    if values is None:
        variations = [other for value in from_cases[:1] for other in _variations(value, schema)]
        values = [*from_cases, *variations, *_from_schema(name, schema)]
    distinct = {json.dumps(value, sort_keys=True): value for value in values}.values()
    others = [value for value in distinct if value != schema.default]
    return others + ([schema.default] if schema.default is not None else [])


def _variations(value, schema):
    """Other values, made from a case's value."""
    text = json.dumps(value)
    if '"get_resource": "' in text:
        # See `templates._definition` for these two prefixes.
        for prefix in ("twin_", "clone_"):
            yield json.loads(text.replace('"get_resource": "', f'"get_resource": "{prefix}', 1))
    if isinstance(value, list) and len(value) > 1:
        yield value[1:]
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (value + 1, value * 2)
    elif isinstance(value, str) and value.isdecimal():
        yield str(int(value) + 1)
    elif isinstance(value, str) and "UNIQUE" in value:
        yield value.replace("UNIQUE", "UNIQUE-b")


def _from_schema(name, schema):
    constraints = {key: rule for each in schema.constraints for key, rule in each.items()}
    if "allowed_values" in constraints:
        return constraints["allowed_values"]
    if kind := constraints.get("custom_constraint") or schema.lookup:
        return TABLES["kinds"].get(schema.lookup) or TABLES["kinds"].get(kind, [])
    match schema.type:
        case "boolean":
            return [True, False]
        case "integer" | "number":
            limits = constraints.get("range", {})
            lowest = schema.default or max(limits.get("min", 0), 0)
            return [min(lowest + step, limits.get("max", lowest + step)) for step in (2, 3)]
        case "list":
            items = _from_schema(name, schema.items) if schema.items else ["one", "two"]
            return [[item] for item in items]
        case "map" if schema.keys:
            return _maps(schema.keys)
        case "map":
            return [{"one": "1"}, {"two": "2"}]
    return ["UNIQUE-one", "UNIQUE-two"] if name == "name" else ["one", "two"]


def _maps(keys):
    """A map with every key, and a map with other values for the required keys alone."""
    values = {
        key: found
        for key, schema in keys.items()
        if not schema.renamed_to and (found := _from_schema(key, schema))
    }
    required = [key for key in values if keys[key].required] or list(values)[:1]
    return [
        {key: found[0] for key, found in values.items()},
        {key: values[key][-1] for key in required},
        {key: values[key][0] for key in required},
    ]
