"""SARIF 2.1.0."""

import json
import os
import re
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.lint import Rule
from dlnet_cfg.report.formats.entries import Entries, Entry, gap, legible
from dlnet_cfg.report.formats.places import Place
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.rules import topics

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}

Json = dict[str, Any]


def _message(text: str) -> Json:
    """Even in plain text, braces mark placeholders and [text](target) is a link."""
    text = legible(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


def _location(place: Place) -> Json:
    uri = quote(os.fsencode(place.path))
    artifact = {"uri": f"file://{uri}"} if uri.startswith("/") else {"uri": uri, "uriBaseId": "%SRCROOT%"}
    region = {"startLine": place.line or 1}
    if place.column:
        region["startColumn"] = place.column
        if place.width:
            region["endColumn"] = place.column + place.width
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _descriptor(name: str, rule: Rule | None) -> Json:
    if rule is None:
        return {"id": name}
    return {
        "id": name,
        "shortDescription": _message(rule.what.partition(". ")[0].rstrip(".") + "."),
        "fullDescription": _message(rule.what),
        "help": _message(f"{rule.why}\n\n{rule.remedy}\n\nMore: dlnet-cfg explain {name}"),
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(entry: Entry, index: int) -> Json:
    finding = entry.finding
    pairs = {} if finding.affected_pairs is None else {"affectedPairs": finding.affected_pairs}
    return {
        "ruleId": finding.rule,
        "ruleIndex": index,
        "level": _LEVELS[finding.severity],
        "message": _message(entry.words),
        "locations": [_location(entry.place)],
        "relatedLocations": [
            {"id": number, **_location(place), "message": _message(label)}
            for number, (place, label) in enumerate(entry.related, 1)
        ],
        "partialFingerprints": {"dlnetCfg/v1": entry.fingerprint},
        "properties": {"devices": finding.devices, **pairs},
    }


def _invocation(report: Report) -> Json:
    notifications = [
        {"level": "warning", "message": _message(f"not checked {gap(each)}"), "associatedRule": {"id": each.rule}}
        for each in report.not_checked
    ]
    if not report.ran:
        notifications.append({"level": "error", "message": _message(report.summary)})
    return {"executionSuccessful": report.ran, "toolExecutionNotifications": notifications}


def render(report: Report) -> str:
    entries = Entries(report)
    results = [*entries.unread, *entries.found]
    pages = {rule.name: rule for topic in topics() for rule in topic.rules}
    named = (*report.checked, *(each.rule for each in report.not_checked), *(each.finding.rule for each in results))
    index = {name: number for number, name in enumerate(dict.fromkeys(named))}
    rules = [_descriptor(name, pages.get(name)) for name in index]
    run = {
        "tool": {"driver": {"name": "dlnet-cfg", "version": version("dlnet-cfg"), "rules": rules}},
        "invocations": [_invocation(report)],
        "columnKind": "unicodeCodePoints",
        "results": [_result(entry, index[entry.finding.rule]) for entry in results],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"
