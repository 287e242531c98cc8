"""Markdown that fits in a comment on a pull request."""

from collections import defaultdict
from collections.abc import Iterable

from dlnet_cfg.fabric.names import summary
from dlnet_cfg.report.formats.entries import Entries, Entry, by_rule, clipped
from dlnet_cfg.report.formats.escape import COMMENT_BYTES, code, folded, prose, size, table, text
from dlnet_cfg.report.model import Report

_LONGEST = 600  # characters of one message or note
_CELL = 250
_MOST_RELATED = 5
_MOST_GAPS = 12


def _said(words: str) -> str:
    return prose(clipped(words, _LONGEST))


def _block(entry: Entry) -> str:
    finding = entry.finding
    heading = f"**{finding.severity}** {code(finding.rule)} in {code(clipped(str(entry.place), _LONGEST))}"
    notes = [
        f"- {label}: {code(clipped(note, _LONGEST)) if label == 'at' else _said(note)}"
        for label, note in entry.notes[: 2 * _MOST_RELATED]
    ]
    notes += (f"- see: {code(str(place))}: {_said(label)}" for place, label in entry.related[:_MOST_RELATED])
    return "\n".join([f"{heading}: {_said(finding.message)}", *([""] if notes else []), *notes])


def _not_checked(report: Report, entry: Entry) -> str:
    rules: dict[tuple[tuple[str, ...], str], list[str]] = defaultdict(list)
    for each in report.not_checked:
        rules[each.devices, each.reason].append(each.rule)
    rows = [
        (text(", ".join(names)), text(clipped(summary(devices), _CELL)), prose(clipped(reason, _CELL)))
        for (devices, reason), names in list(rules.items())[:_MOST_GAPS]
    ]
    body = table(("Rules", "On", "Why"), rows)
    if len(rules) > len(rows):
        body += f"\n\n{len(rules) - len(rows):,} more are in the JSON. {text(entry.finding.message)}"
    return folded(entry.finding.message.partition(":")[0], body)


def _document(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"


def _left_out(entries: list[Entry]) -> str:
    return f"**{len(entries):,} more** did not fit; the JSON has them all: {_said(by_rule(entries))}"


def render(report: Report, room: int = COMMENT_BYTES) -> str:
    """Findings that do not fit in `room` bytes are counted, from the mildest up."""
    entries = Entries(report)
    blocks = [f"## dlnet-cfg {text(clipped(report.title, _LONGEST))}", _said(report.summary)]
    last = [_not_checked(report, entry) for entry in entries.not_checked]
    listed = [*entries.all_unread, *entries.found]
    room -= size(_document([*blocks, *last])) + 4 * _LONGEST
    for number, block in enumerate(map(_block, listed)):
        room -= size(block) + 2
        if room < 0:
            blocks.append(_left_out(listed[number:]))
            break
        blocks.append(block)
    return _document([*blocks, *last])
