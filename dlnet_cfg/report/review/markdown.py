"""A review as a comment on a pull request, which it fits whatever the size of the fabric."""

from collections.abc import Sequence
from dataclasses import dataclass

from dlnet_cfg.fabric.units import count
from dlnet_cfg.report.formats.entries import clipped
from dlnet_cfg.report.formats.escape import COMMENT_BYTES, code, fence, folded, prose, size, text
from dlnet_cfg.report.formats.places import Places
from dlnet_cfg.report.review import outline
from dlnet_cfg.workflows.review import Review
from dlnet_cfg.workflows.review.configs import ConfigDiff
from dlnet_cfg.workflows.review.findings import Matched

_LONGEST = 700  # characters of a sentence, or of a diff's line
_MOST_LINES = 150
_NEW = "New findings"
_FRAME_BYTES = 300  # a part's title, and its word on what is left out


@dataclass
class _Part:
    title: str
    blocks: Sequence[str]
    gap: str = "\n"
    is_folded: bool = False
    shown: int = 0

    def take(self, room: int) -> int:
        """Shows as many more whole blocks as fit, and returns their size."""
        used = 0
        while self.shown < len(self.blocks) and used + (cost := size(self.blocks[self.shown] + self.gap)) <= room:
            used, self.shown = used + cost, self.shown + 1
        return used

    def written(self) -> str:
        body = self.gap.join(self.blocks[: self.shown])
        if rest := len(self.blocks) - self.shown:
            body += f"\n\n**{rest:,} of {len(self.blocks):,} left out** to fit a comment; the text and JSON have all."
        if self.is_folded:
            return folded(f"{self.title} ({len(self.blocks):,})", body.strip())
        return f"### {self.title}\n\n{body.strip()}"


def _said(words: str) -> str:
    return prose(clipped(words, _LONGEST))


def _listed(section: outline.Section, *, is_folded: bool = False) -> _Part:
    return _Part(section.title, [f"- {_said(line)}" for line in section.lines], is_folded=is_folded)


def _new(each: Matched, places: Places) -> str:
    finding = each.finding
    place = code(clipped(str(places.of(finding.origin) or places.home), _LONGEST))
    notes = {
        "where": outline.extent(finding),
        "base": outline.since(each),
        "effect": finding.effect,
        "fix": finding.fix,
    }
    rows = (f"  - {label}: {_said(note)}" for label, note in notes.items() if note)
    return "\n".join([f"- **{finding.severity}** {code(finding.rule)} in {place}: {_said(finding.message)}", *rows])


def _diff(diff: ConfigDiff) -> str:
    body = fence("\n".join(clipped(line, _LONGEST) for line in diff.lines[:_MOST_LINES]), "diff")
    if rest := len(diff.lines[_MOST_LINES:]):
        body += f"\n\n{count(rest, 'more line')} left out."
    return folded(clipped(outline.heading(diff), _LONGEST), body)


def _parts(review: Review) -> list[_Part]:
    places = Places(str(review.path))
    parts = [
        *map(_listed, outline.change(review)),
        _Part(_NEW, [_new(each, places) for each in review.findings.new]),
        *map(_listed, outline.outcome(review)),
        _Part("Configuration", [_diff(diff) for diff in review.configs], gap="\n\n"),
        _listed(outline.unchanged(review), is_folded=True),
        _listed(outline.not_checked(review), is_folded=True),
    ]
    return [part for part in parts if part.blocks]


def markdown(review: Review) -> str:
    """Every part has an equal share of the room, and what one does not need goes first to the new findings."""
    title = f"## dlnet-cfg review {text(clipped(review.fabric.name, _LONGEST))}"
    verdict = outline.verdict(review)
    top = [title, f"**{_said(verdict[0].upper() + verdict[1:])}.**", *map(_said, outline.preface(review))]
    parts = _parts(review)
    room = COMMENT_BYTES - size("\n\n".join(top)) - _FRAME_BYTES * len(parts)
    room -= sum(part.take(room // len(parts)) for part in parts)
    for part in sorted(parts, key=lambda part: part.title != _NEW):
        room -= part.take(room)
    return "\n\n".join([*top, *(part.written() for part in parts)]) + "\n"
