"""JUnit XML: a case for each rule and each device. Not checked is skipped, and not read is an error."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dlnet_cfg.report.formats.entries import Entries, Entry, gap, legible
from dlnet_cfg.report.model import Report

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def _case(group: str, name: str) -> Element:
    return Element("testcase", classname=legible(group), name=legible(name), time="0")


def _add(case: Element, tag: str, message: str, text: str = "") -> None:
    SubElement(case, tag, message=legible(message)).text = legible(text or message)


def _told(entry: Entry) -> str:
    return f"{entry.place}: {entry.finding.severity}[{entry.finding.rule}]: {entry.all_words}"


def _failing(report: Report, found: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in found if entry.finding.severity.order <= report.fail_on.order]


def _rules(report: Report, entries: Entries) -> Iterator[Element]:
    found: dict[str, list[Entry]] = defaultdict(list)
    gaps: dict[str, list[str]] = defaultdict(list)
    for entry in entries.found:
        found[entry.finding.rule].append(entry)
    for each in report.not_checked:
        gaps[each.rule].append(f"not checked {gap(each)}")
    for rule in dict.fromkeys((*found, *gaps, *report.checked)):
        case = _case(f"{report.title}.rules", rule)
        text = "\n\n".join([*map(_told, found[rule]), *gaps[rule]])
        if failing := _failing(report, found[rule]):
            _add(case, "failure" if report.ran else "error", failing[0].finding.message, text)
        elif gaps[rule]:
            _add(case, "skipped", gaps[rule][0], text)
        elif text:
            SubElement(case, "system-out").text = legible(text)
        yield case


def _devices(report: Report, entries: Entries) -> Iterator[Element]:
    """A device's case only names its findings, since one of them may be on thousands."""
    faults: dict[str, list[str]] = defaultdict(list)
    for entry in _failing(report, entries.found):
        for name in entry.finding.devices:
            faults[name].append(f"{entry.finding.rule}: {entry.finding.message}")
    for name, why in report.devices.items():
        case = _case(f"{report.title}.devices", name)
        if why is not None:
            _add(case, "error", f"{name} could not be read: {why}", "\n".join([why, *faults[name]]))
        elif faults[name]:
            _add(case, "failure", faults[name][0], "\n".join(faults[name]))
        yield case


def _count(element: Element, *names: str) -> None:
    element.set("tests", str(len(element.findall(".//testcase"))))
    for name in names:
        element.set(name, str(len(element.findall(f".//testcase/{_COUNTS[name]}"))))
    element.set("time", "0")


def render(report: Report) -> str:
    entries = Entries(report)
    root = Element("testsuites", name=legible(f"dlnet-cfg {report.title}"))
    for kind, cases in (("rules", list(_rules(report, entries))), ("devices", list(_devices(report, entries)))):
        if cases:
            suite = SubElement(root, "testsuite", name=legible(f"{report.title}: {kind}"))
            suite.extend(cases)
            _count(suite, *_COUNTS)
    _count(root, "failures", "errors")
    indent(root)
    # In ASCII the document is the same whatever the encoding of the stream.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'
