"""The results of `stoker test` as JUnit XML: a suite for each file, and a case for each step."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from stoker.model.template_test import StepResult, TemplateTestResult

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_report(results: Sequence[TemplateTestResult]) -> bytes:
    root = Element("testsuites", _totals([step for result in results for step in result.steps]))
    for result in results:
        file = _text(result.file)
        suite = SubElement(root, "testsuite", _totals(result.steps), name=file)
        for step in result.steps:
            case = SubElement(suite, "testcase", name=_text(step.name), classname=file, file=file)
            case.set("time", f"{step.seconds:.3f}")
            if step.position:
                case.set("line", str(step.position.line))
            if step.status == "skipped":
                SubElement(case, "skipped", message="An earlier step did not finish.")
            if step.failures:
                failure = SubElement(case, "failure", message=_text(step.failures[0].message))
                failure.text = _text("\n".join(map(str, step.failures)))
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _totals(steps: Sequence[StepResult]) -> dict[str, str]:
    return {
        "tests": str(len(steps)),
        "failures": str(sum(step.status == "failed" for step in steps)),
        "errors": "0",
        "skipped": str(sum(step.status == "skipped" for step in steps)),
        "time": f"{sum(step.seconds for step in steps):.3f}",
    }


def _text(text: str) -> str:
    return _NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], text)
