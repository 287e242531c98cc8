"""GitHub Actions: workflow commands that annotate files, and the step summary."""

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.report.formats import markdown
from dlnet_cfg.report.formats.entries import Entries, Entry, by_rule, clipped, legible
from dlnet_cfg.report.formats.escape import one_line
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.style import lines

# The runner keeps ten annotations of each level from a step and 4,096 characters of each, and drops a larger summary.
_MOST = 10
_LONGEST = 4000
_SUMMARY_BYTES = 1_000_000

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_DATA = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def _command(level: str, message: str, **properties: object) -> str:
    given = ",".join(
        f"{name}={legible(str(value)).translate(_PROPERTY)}" for name, value in properties.items() if value
    )
    return f"::{level} {given}::{clipped(legible(message), _LONGEST).translate(_DATA)}"


def _annotation(level: str, entry: Entry) -> str:
    path, line, column, width = entry.place
    last = column and width and column + width - 1
    place = {"file": path, "line": line or 1, "col": column, "endColumn": last}
    return _command(level, entry.all_words, **place, title=entry.finding.rule)


def render(report: Report) -> str:
    entries = Entries(report)
    everything = [*entries.all_unread, *entries.not_checked, *entries.found]
    rows: list[str] = []
    for severity, level in _LEVELS.items():
        group = [entry for entry in everything if entry.finding.severity is severity]
        shown = group if len(group) <= _MOST else group[: _MOST - 1]
        rows += (_annotation(level, entry) for entry in shown)
        if rest := group[len(shown) :]:
            rows.append(_command(level, f"{len(rest):,} more, in the summary: {by_rule(rest)}", title=report.title))
    # The runner obeys its older syntax, ##[command], anywhere in a line.
    return lines([*rows, one_line(f"dlnet-cfg {report.title}: {report.summary}").replace("##[", "## [")])


def step_summary(report: Report, taken: int) -> str:
    """`taken` is the size of what the step has written already."""
    return markdown.render(report, _SUMMARY_BYTES - taken)
