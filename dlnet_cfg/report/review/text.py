"""A review for a terminal."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from dlnet_cfg.report import findings
from dlnet_cfg.report.review import outline
from dlnet_cfg.report.style import Style, lines, wrapped
from dlnet_cfg.workflows.review import Review

_LOOKS = {"+": "green", "-": "red", "@": "dim"}


def _sections(sections: Iterable[outline.Section], style: Style) -> Iterator[str]:
    for title, said in sections:
        if said:
            yield style(title, "blue")
            yield from (row for line in said for row in wrapped(line, "  ", "      "))
            yield ""


def _new(review: Review, style: Style) -> str:
    new = [
        replace(each.finding, message=f"{each.finding.message} ({since})")
        if (since := outline.since(each))
        else each.finding
        for each in review.findings.new
    ]
    return f"{style('New findings', 'blue')}\n{findings.listing(new, style)}" if new else ""


def _configs(review: Review, style: Style) -> Iterator[str]:
    for diff in review.configs:
        yield style(f"Configuration of {outline.heading(diff)}", "blue")
        yield from (f"  {style(line, _LOOKS.get(line[0]))}" for line in diff.lines)
        yield ""


def text(review: Review, style: Style) -> str:
    """The long parts come first, so that what matters most is left on the screen."""
    preface = [row for paragraph in outline.preface(review) for row in wrapped(paragraph, "")]
    first = [
        *preface,
        "",
        *_configs(review, style),
        *_sections([outline.not_checked(review), outline.unchanged(review)], style),
        *_sections(outline.change(review), style),
    ]
    verdict = style(f"{review.fabric.name}: {outline.verdict(review)}", "bold")
    return lines(first) + _new(review, style) + lines([*_sections(outline.outcome(review), style), verdict])
