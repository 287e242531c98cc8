"""What stands in for a command's own HTML page when there is no fabric to draw."""

from html import escape

from dlnet_cfg.report import findings
from dlnet_cfg.report.formats.entries import legible
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.style import Style


def render(report: Report) -> str:
    title, summary, listing = (
        escape(legible(text))
        for text in (f"dlnet-cfg {report.title}", report.summary, findings.listing(report.findings, Style()))
    )
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta name="color-scheme" content="light dark">\n<title>{title}</title>\n</head>\n'
        f"<body>\n<h1>{title}</h1>\n<p><strong>{summary}</strong></p>\n<pre>{listing}</pre>\n</body>\n</html>\n"
    )
