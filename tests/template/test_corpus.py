"""Other people's templates, against the verdict that Heat gave on each."""

import json

import pytest

from stoker.model.errors import TemplateError
from stoker.template import VERSIONS, check
from tests.support.templates import CATALOGUE
from tools.corpus.entries import entries

pytestmark = pytest.mark.shared

# Heat's reasons for refusing templates that Stoker runs, at most with a warning.
TOLERATED_BY_STOKER = ("The public_key property is required", "Expiration time is out of date")


@pytest.fixture(scope="module")
def verdicts(shared):
    def errors(entry):
        try:
            source = entry.source()
        except TemplateError as error:
            return error.diagnostics
        return [
            diagnostic for diagnostic in check(source, CATALOGUE) if diagnostic.severity == "error"
        ]

    return [(entry.facts, errors(entry)) for entry in entries(shared / "corpus")]


def test_templates_that_heat_accepts_pass(verdicts):
    accepted = [errors for entry, errors in verdicts if entry["create_verdict"] == "accepted"]
    assert accepted
    assert [str(errors[0]) for errors in accepted if errors] == []


def test_templates_that_heat_rejects_have_an_error_or_can_run(verdicts):
    rejected = [
        (entry["path"], entry["create_cause"] or entry["cause"], errors)
        for entry, errors in verdicts
        if (entry["create_verdict"] or entry["verdict"]) == "rejected"
    ]
    assert rejected
    passed = [(path, cause) for path, cause, errors in rejected if not errors]
    assert [
        entry for entry in passed if not any(why in entry[1] for why in TOLERATED_BY_STOKER)
    ] == []


def test_the_versions_match_heat(shared):
    reference = json.loads((shared / "reference/heat-template-versions.json").read_text())
    assert [version.name for version in VERSIONS] == list(reference)
    for version in VERSIONS:
        ours = {
            "sections": version.sections,
            "resource_keys": version.resource_keys,
            "functions": version.function_names,
            "removed_functions": version.removed,
            "condition_functions": version.condition_functions,
            "deletion_policies": version.deletion_policies,
            "aliases": [version.alias] if version.alias else [],
        }
        for key, names in ours.items():
            assert sorted(names) == sorted(reference[version.name].get(key, [])), (
                version.name,
                key,
            )
