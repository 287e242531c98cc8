"""What `config apply-patch` refuses, by release. It judges an undo by the same rules."""

import re
from collections.abc import Iterator

from dlnet_cfg.platforms.sonic.tree import Tables

_FIRST_WITH_PATCH = 202111
_FIRST_WITH_WATCHED_QUEUES = 202205
_FIRST_WITH_GNMI_TABLE = 202311
_FIRST_WITH_FREE_WRED = 202511
# HwSKUs that are known to be missing from the list of those whose watchdog a patch may edit.
_UNLISTED = re.compile(r"Dell(?:EMC)?-(?:Z|S52)|NH-4010")
_NEWEST = 999912


def _branch(release: str | None) -> int | None:
    if dated := re.search(r"(?<![0-9])(20[12][0-9](?:0[1-9]|1[0-2]))", (release or "").partition("master")[0]):
        return int(dated[1])
    return _NEWEST if "master" in (release or "") else None


def lists_watched_queues(release: str | None) -> bool:
    return (_branch(release) or 0) >= _FIRST_WITH_WATCHED_QUEUES


def has_gnmi_table(release: str | None) -> bool:
    return (_branch(release) or _NEWEST) >= _FIRST_WITH_GNMI_TABLE


def obstacles(release: str | None, before: Tables, after: Tables) -> Iterator[str]:
    """Why the switch would refuse the way there or the way back. A release that is not known is taken to be old."""
    branch = _branch(release)
    is_bracketed = any(
        str(value).startswith("[") for row in before.get("PORT_QOS_MAP", {}).values() for value in row.values()
    )
    if is_bracketed or (branch or _NEWEST) < _FIRST_WITH_PATCH:
        yield f"releases before {_FIRST_WITH_PATCH} have no `config apply-patch`"
    if (branch or 0) < _FIRST_WITH_FREE_WRED and before.get("WRED_PROFILE") != after.get("WRED_PROFILE"):
        runs = f"this switch runs {branch}" if branch else "this switch's release is not known; give its `release`"
        yield (
            f"before {_FIRST_WITH_FREE_WRED}, a patch can neither write nor remove our ECN profiles, and {runs}. "
            "Load the compiled file with `config load` in a maintenance window, or write `ecn: keep`"
        )
    if before.get("PFC_WD") != after.get("PFC_WD"):
        yield from _watchdog_obstacles(before, after)


def _watchdog_obstacles(before: Tables, after: Tables) -> Iterator[str]:
    hwsku = str(before.get("DEVICE_METADATA", {}).get("localhost", {}).get("hwsku"))
    if _UNLISTED.match(hwsku):
        yield f"on a {hwsku} a patch may not edit the watchdog; set it with `pfcwd start`, or write `watchdog: keep`"
    polls = {"POLL_INTERVAL" in tables.get("PFC_WD", {}).get("GLOBAL", {}) for tables in (before, after)}
    if len(polls) > 1 or "PFC_WD" not in before or "PFC_WD" not in after:
        yield "a patch cannot both create and remove the watchdog's table or its poll; run `pfcwd interval 200` once"
