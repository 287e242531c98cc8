"""A review as JSON."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from dlnet_cfg.fabric.finding import Finding
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.report import findings
from dlnet_cfg.workflows.review import Review
from dlnet_cfg.workflows.review.base import Base
from dlnet_cfg.workflows.review.findings import Findings
from dlnet_cfg.workflows.review.forecast import Forecast
from dlnet_cfg.workflows.review.wiring import Altered, Wiring

Object = dict[str, object]


def _listed(found: Sequence[Finding]) -> list[Object]:
    return cast(list[Object], findings.data(found)["findings"])


def _names(members: Iterable[Device | Port]) -> list[str]:
    return list(map(str, members))


def _links(links: Iterable[Port]) -> list[Object]:
    return [{"a": str(link), "b": link.peer and str(link.peer)} for link in links]


def _altered(changes: Iterable[Altered[Any]], name: str, members: Callable[[Any], object]) -> list[Object]:
    return [
        {"property": each.trait, "before": each.before, "after": each.after, name: members(each.members)}
        for each in changes
    ]


def _base(base: Base) -> Object:
    return {
        "ref": base.ref,
        "commit": base.commit,
        "chosen_as": base.choice,
        "status": "loaded" if base.version else "invalid" if base.mistakes else "absent",
        "renamed_from": base.renamed_from,
        "mistakes": _listed(base.mistakes),
    }


def _findings(found: Findings) -> Object:
    statuses = {"new": found.new, "unchanged": found.unchanged}
    return {
        "findings": [
            _listed([finding])[0] | {"status": status, "base_fingerprint": was and was.fingerprint}
            for status, some in statuses.items()
            for finding, was in some
        ],
        "fixed": _listed(found.fixed),
        "silenced": [_listed([finding])[0] | {"cause": cause} for finding, cause in found.silenced],
        "not_checked": findings.data((), found.not_checked)["not_checked"],
    }


def _wiring(wiring: Wiring) -> Object:
    return {
        "devices": {
            "added": _names(wiring.added_devices),
            "removed": _names(wiring.removed_devices),
            "changed": _altered(wiring.altered_devices, "devices", _names),
        },
        "links": {
            "added": _links(wiring.added_links),
            "removed": _links(wiring.removed_links),
            "recabled": [_links([port])[0] | {"was": was and str(was)} for port, was in wiring.recabled],
            "changed": _altered(wiring.altered_links, "links", _links),
        },
        "ports": {"dropped": _names(wiring.dropped_ports), "changed": _altered(wiring.altered_ports, "ports", _names)},
    }


def _push(push: Forecast, errors: int) -> Object:
    return {
        "refused": bool(errors),
        "devices": _names(push.devices),
        "waves": push.waves,
        "disruption": push.disruption,
        "lossless_order": push.has_lossless_order,
        "needs": push.consents,
        "may_need": push.possible_consents,
        "risks": [risk.model_dump(mode="json") for risk in push.risks],
        "doubts": [doubt._asdict() | {"devices": _names(devices)} for doubt, devices in push.doubts.items()],
        "after_reboot": {todo: _names(devices) for todo, devices in push.after_reboot.items()},
    }


def data(review: Review) -> Object:
    return {
        "fabric": review.fabric.name,
        "base": _base(review.base),
        "changes_nothing": review.changes_nothing,
        **_findings(review.findings),
        "settings": [
            each._asdict()
            | {"devices": _names(dict.fromkeys(p.device for p in each.ports)), "ports": _names(each.ports)}
            for each in review.settings
        ],
        **_wiring(review.wiring),
        "safeguards": [each._asdict() for each in review.safeguards],
        "other": [each._asdict() for each in review.edits],
        "nic_pairs": review.reach and review.reach._asdict(),
        "push": review.push and _push(review.push, review.findings.errors),
        "configs": [{"devices": _names(each.devices), "diff": each.lines} for each in review.configs],
    }
