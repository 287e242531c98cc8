"""What a `verify` check found."""

from collections.abc import Sequence

from dlnet_cfg.fabric import units
from dlnet_cfg.report import findings
from dlnet_cfg.report.style import Style, lines
from dlnet_cfg.report.unreachable import unreachable
from dlnet_cfg.verify.result import Verification


def summary(found: Verification) -> str:
    unread = f"; {units.count(len(found.unread), 'device')} unreachable" if found.unread else ""
    ending = findings.ending(found.findings, found.not_checked, found.waived)
    return f"{found.covered}: {ending}{unread}{'' if found.conclusive else '; inconclusive'}"


def text(found: Verification, table: Sequence[str], style: Style) -> str:
    above = lines([*map(style, table), ""]) if table else ""
    unread = [*unreachable(found.unread), ""] if found.unread else []
    below = [*unread, *findings.unchecked(found.not_checked), style(summary(found), "bold")]
    return above + findings.listing(found.findings, style) + lines(below)


def data(found: Verification) -> dict[str, object]:
    devices = {
        name: {"status": "read" if why is None else "unreachable", "error": why} for name, why in found.devices.items()
    }
    own = {"conclusive": found.conclusive, **found.details}
    return {**findings.data(found.findings, found.not_checked), "devices": devices, **own}
