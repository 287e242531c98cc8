"""GitLab Code Quality."""

import json

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.report.formats.entries import Entries, digest, legible
from dlnet_cfg.report.model import Report

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "minor", Severity.INFO: "info"}


def render(report: Report) -> str:
    entries = Entries(report)
    # GitLab merges a pipeline's reports by fingerprint, and two fabrics of one repository may both have a leaf1.
    fabric = f"-{digest(entries.places.home.path)[:8]}" if entries.places.repository else ""
    issues = [
        {
            "type": "issue",
            "check_name": entry.finding.rule,
            "description": legible(entry.words),
            "categories": ["Bug Risk"],
            "severity": _SEVERITIES[entry.finding.severity],
            "fingerprint": entry.fingerprint + fabric,
            "location": {"path": legible(entry.place.path), "lines": {"begin": entry.place.line or 1}},
        }
        for entry in (*entries.unread, *entries.found, *entries.not_checked)
    ]
    return json.dumps(issues, indent=2) + "\n"
