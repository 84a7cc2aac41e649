"""Adds each test's criteria to pytest's own JUnit file, as properties named "spec"."""

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address, xml_key

from pytest_specgate.files import write_atomically
from specgate_analyzers.verdict.result import Result


def add_criteria(config: pytest.Config, result: Result) -> None:
    """Links are known only once all tests are in, so this edits the file that pytest wrote."""
    writer = config.stash.get(xml_key, None)
    if writer is None or not (path := Path(writer.logfile)).is_file():
        return
    criteria = defaultdict(list)
    for judgement in result.judgements:
        for test in judgement.tests:
            *scopes, name = mangle_test_address(test)
            classname = ".".join(filter(None, (writer.prefix, *scopes)))
            criteria[classname, bin_xml_escape(name)].append(judgement.criterion.key)
    if not criteria:
        return
    report = ElementTree.parse(path).getroot()
    for case in report.iter("testcase"):
        for key in criteria.get((case.get("classname", ""), case.get("name", "")), ()):
            ElementTree.SubElement(
                _properties(case), "property", name="spec", value=bin_xml_escape(key)
            )
    write_atomically(path, ElementTree.tostring(report, encoding="utf-8", xml_declaration=True))


def _properties(case: ElementTree.Element) -> ElementTree.Element:
    if (properties := case.find("properties")) is None:
        case.insert(0, properties := ElementTree.Element("properties"))
    return properties
