"""The rules' own explanations: a page, a list, JSON, and the reference in the docs."""

import json
from collections.abc import Iterator

from dlnet_cfg.fabric.values import Lane
from dlnet_cfg.lint import catalogue
from dlnet_cfg.lint.catalogue import Topic
from dlnet_cfg.lint.out_of_reach import OUT_OF_REACH
from dlnet_cfg.lint.rule import Observed, Rule
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.verify import catalogue as measured

_LOOKS = {"error": "red", "warning": "yellow", "info": "blue"}
_OUT_OF_REACH = "Known faults that no rule looks for"
_BASE = (
    "Examples are fragments of an intent, laid over a sound one. That has spine[1-2], leaf[1-2] and gpu[1-4]; an MTU "
    "of 9000; and the classes roce (DSCP 26, priority 3, PFC, ECN, 90%), cnp (DSCP 48, priority 6, strict) and other "
    "(priority 0, 10%)."
)


def topics() -> list[Topic]:
    return [*catalogue.topics(), *measured.topics()]


def _entries() -> dict[str, tuple[Topic, Rule]]:
    return {rule.name: (topic, rule) for topic in topics() for rule in topic.rules}


def names() -> list[str]:
    return [*_entries(), *OUT_OF_REACH]


def _value(value: object) -> str:
    if isinstance(value, Lane):
        return f"{{priority: {value.priority}, queue: {value.queue}}}"
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _example(example: str | Observed) -> str:
    if isinstance(example, str):
        return example
    held = (f"{key}: {_value(value)}" for key, value in example.values.items())
    return lines([f"# Not an intent: what {example.port} is found to hold, with --configs or --live.", *held])


def _facts(topic: Topic, rule: Rule) -> Iterator[tuple[str, str]]:
    yield "Why it matters", rule.why
    yield "Exceptions", rule.exceptions + ("" if topic.waivable else " It cannot be waived.")
    yield "Remedy", rule.remedy


def _examples(rule: Rule) -> list[tuple[str, str]]:
    return [("Fails", _example(rule.failing)), ("Passes", _example(rule.passing))] if rule.failing else []


def page(name: str, style: Style) -> str:
    if name in OUT_OF_REACH:
        said = f"This is a known fault that no rule looks for. {OUT_OF_REACH[name]}"
        return lines([f"{style(name, 'bold')}: out of reach", "", *wrapped(said, "")])
    topic, rule = _entries()[name]
    rows = [f"{style(name, 'bold')}: {style(rule.severity, _LOOKS[rule.severity])}", "", *wrapped(rule.what, "")]
    for heading, text in _facts(topic, rule):
        rows += ["", style(heading, "bold"), *wrapped(text, "  ")]
    for heading, example in _examples(rule):
        rows += ["", style(heading, "bold"), *(f"  {line}" for line in example.splitlines())]
    if rule.failing and isinstance(rule.failing, str):
        rows += ["", *(style(row, "dim") for row in wrapped(_BASE, ""))]
    return lines(rows)


def listing(style: Style) -> str:
    width, rows = max(map(len, names())), []
    for topic in topics():
        rows.append(style(topic.title, "bold"))
        for rule in topic.rules:
            rows += wrapped(rule.what, f"  {rule.name:<{width}}  {rule.severity:<7}  ")
        rows.append("")
    rows += [style(_OUT_OF_REACH, "bold"), *wrapped(", ".join(sorted(OUT_OF_REACH)), "  "), ""]
    return lines([*rows, "`dlnet-cfg explain RULE` prints the page of any of these."])


def page_data(name: str) -> dict[str, object]:
    if name in OUT_OF_REACH:
        return {"rule": name, "out_of_reach": True, "reason": OUT_OF_REACH[name]}
    topic, rule = _entries()[name]
    return {
        "rule": name,
        "out_of_reach": False,
        "topic": topic.title,
        "severity": rule.severity,
        "waivable": topic.waivable,
        "what": rule.what,
        "why": rule.why,
        "exceptions": rule.exceptions,
        "remedy": rule.remedy,
        "failing": _example(rule.failing) or None,
        "passing": _example(rule.passing) or None,
    }


def listing_data() -> dict[str, object]:
    return {"rules": [page_data(name) for name in names()]}


def _table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _section(topic: Topic, rule: Rule) -> list[str]:
    rows = [f"### {rule.name}", "", rule.what, "", f"- **Severity:** {rule.severity}"]
    rows += (f"- **{heading}:** {text}" for heading, text in _facts(topic, rule))
    for heading, example in _examples(rule):
        rows += ["", f"{heading}:", "", "```yaml", *example.splitlines(), "```"]
    return [*rows, ""]


def reference() -> str:
    """docs/rules.md."""
    rows = [
        "# Rules",
        "",
        "<!-- Written by `make docs` from the rules' source. Edit that, not this file. -->",
        "",
        "`dlnet-cfg explain RULE` prints any entry of this page. [Linting](lint.md) says how to read a",
        "finding and how to waive one.",
        "",
        *wrapped(f"{_BASE} The tests run every one.", ""),
        "",
        _table_row("Rule", "Severity", "Finds"),
        "|---|---|---|",
    ]
    for topic in topics():
        rows.append(_table_row(f"**{topic.title}**", "", ""))
        rows += (_table_row(f"[{rule.name}](#{rule.name})", rule.severity, rule.what) for rule in topic.rules)
    rows.append("")
    for topic in topics():
        rows += [f"## {topic.title}", "", *(row for rule in topic.rules for row in _section(topic, rule))]
    rows += ["## Out of reach", "", f"{_OUT_OF_REACH}. A clean result says nothing of them.", ""]
    rows += [_table_row("Fault", "Why not"), "|---|---|"]
    return lines([*rows, *(_table_row(f"`{name}`", why) for name, why in sorted(OUT_OF_REACH.items()))])
