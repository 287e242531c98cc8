"""A change, its inverse, and what it does to traffic."""

from dataclasses import replace

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import guards, keysets, telemetry
from dlnet_cfg.platforms.base import CannotChangeError, Change, Disruption, Reading
from dlnet_cfg.platforms.sonic import effective, gnmi, patch, releases, target, vocabulary
from dlnet_cfg.platforms.sonic.target import differing
from dlnet_cfg.platforms.sonic.tree import Config, Tables

_SAVE = ("config save -y",)
# The buffer manager answers a new length or PFC priority with these, in its own time.
_RESIZED = (keys.HEADROOM, keys.BUFFER_ALPHA, keys.HEADROOM_SOURCE)
_CAUSES = dict.fromkeys(
    keysets.SCHEDULING, "weights are a ratio, and queues that are kept have some; leave them a share, or name them"
)


def change(reading: Reading[Config], device: Device, settings: Ports, intended: Ports) -> Change[Config]:
    before = reading.tree
    after_reboot = gnmi.after_reboot(before, telemetry.asked(settings.values()))
    is_push = any(keys.INTENDED in wanted for wanted in settings.values())
    settings = {name: _writable(wanted) for name, wanted in settings.items()}
    _require_readable(reading, settings)
    if is_push and any(differing(wanted, reading.settings[name]) for name, wanted in settings.items()):
        _require_valid(before)
    tables = target.tables(before, device, settings, reading.settings)
    forward = patch.commands(before.tables, tables)
    after = effective.read(replace(before, tables=tables), device) if forward else reading
    guards.require_reached(after, settings, _CAUSES)
    if not forward:
        return Change(reading, after_reboot=after_reboot)
    _require_accepted(before, device, tables)
    moved = {name: differing(after.settings[name], old) for name, old in reading.settings.items()}
    shut = patch.shut_ports(before.tables, tables)
    flapped = {*shut, *(name for name in moved if keys.MTU in moved[name] and before.is_up(name))}
    resized = {name for name in moved if not moved[name].isdisjoint((keys.CABLE_LENGTH, *keys.PFC))}
    disrupted = tuple(name for name in moved if name in flapped or (name in resized and before.is_up(name)))
    others = (name for name in moved if name not in intended and name not in settings and before.is_up(name))
    predicted = {name: each.without(_RESIZED) if name in resized else each for name, each in after.settings.items()}
    return Change(
        replace(after, settings=predicted),
        forward,
        inverse=patch.commands(tables, before.tables),
        save=_SAVE,
        unsave=_SAVE,
        disruption=Disruption.LINK_FLAP if flapped else Disruption.BRIEF_LOSS if disrupted else Disruption.HITLESS,
        disrupted=disrupted,
        reaches=tuple(name for name in others if moved[name] or name in flapped),
        after_reboot=after_reboot,
    )


def _writable(wanted: Settings) -> Settings:
    """An undo asks for every old value, those that follow from others included."""
    return wanted.without(key for key in wanted.values if key not in vocabulary.WRITABLE)


def _require_readable(reading: Reading[Config], settings: Ports) -> None:
    guards.require_readable(reading, settings, "the ports' breakout")
    for name, wanted in settings.items():
        held = reading.settings[name]
        # The maps and PFC are written together, so each is needed to write another.
        needed: keysets.Keys = (
            () if differing(wanted, held).isdisjoint(vocabulary.CLASSIFICATION) else (keys.TRUST, *keys.PFC)
        )
        if key := next((key for key in needed if key in held.unknown), None):
            raise CannotChangeError(f"{key} on {name} cannot be read: {held.unknown[key]}")


def _require_valid(config: Config) -> None:
    """A patch may mend a broken reference, but the undo that breaks it again would be refused."""
    for table in ("PORT_QOS_MAP", "QUEUE"):
        for key, row in config.tables.get(table, {}).items():
            if missing := config.missing(row):
                raise CannotChangeError(
                    f"{table}|{key} names {missing[0]}, which the switch does not have, so no patch could be taken "
                    "back; load the compiled file with `config load`, or remove that field"
                )


def _require_accepted(before: Config, device: Device, tables: Tables) -> None:
    release = before.release or (device.hardware.release if device.hardware else None)
    if obstacle := next(releases.obstacles(release, before.tables, tables), None):
        raise CannotChangeError(obstacle)
    rows = tables.get("PFC_WD", {})
    poll = str(rows.get("GLOBAL", {}).get("POLL_INTERVAL", ""))
    for name, row in rows.items() if vocabulary.is_count(poll) else ():
        times = [str(row.get(field)) for field in vocabulary.TIMERS.values()]
        if any(vocabulary.is_count(time) and int(time) < int(poll) for time in times):
            raise CannotChangeError(f"a watchdog time of {name} is below the switch's poll of {poll}ms; lower `poll`")
