"""Where an audit's snapshots come from: live devices, shards' files or ordinary backups."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from dlnet_cfg.drift import saved, shards
from dlnet_cfg.drift.snapshot import Snapshot, Snapshots, of_running
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Boot
from dlnet_cfg.rollout.store import Run, Store
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.workflows.scope import USAGE, Live, managed

MAX_AGE = timedelta(hours=1)


def _reached(run: Run, names: Collection[str]) -> Collection[str]:
    """A run that has no plan yet, or none that can be read, may be about to change any device."""
    with contextlib.suppress(InputError):
        if run.has_plan:
            return set(run.plan().changed)
    return names


def endpoints(names: Collection[str], source: Live) -> set[str]:
    access = load_access(source.access)
    return {access.login(name).endpoint for name in names}


def from_devices(fabric: Fabric, devices: Sequence[Device], source: Live, state: Path) -> Snapshots:
    from dlnet_cfg.drift.visit import visit

    access, store = load_access(source.access), Store(state)
    at_rest = {run.name for run in store.runs()} - store.in_progress()
    snapshots = visit(fabric, devices, access, source.workers)
    # A push that began and ended while the devices were being read counts too.
    busy, ours = store.in_progress(), {access.login(name).endpoint for name in snapshots}
    for run in store.runs():
        if (run.name in busy or run.name not in at_rest) and run.shares(ours):
            for name in _reached(run, list(snapshots)):
                if isinstance(each := snapshots.get(name), Snapshot):
                    snapshots[name] = replace(each, pushes=(f"run {run.name}",))
    return snapshots


def from_folder(
    fabric: Fabric, devices: Sequence[Device], folder: Path, now: datetime, max_age: timedelta | None
) -> Snapshots:
    if shards.files(folder):
        return shards.load(folder, fabric, managed(fabric), now, max_age or MAX_AGE)
    observation = saved.collect(fabric.devices, devices, folder)
    if max_age and observation.readings:
        message = (
            f"--max-age has no effect on {folder}: it holds ordinary backups, which do not say when they were made"
        )
        raise InputError.of(USAGE, message, fix="Leave it out.")
    snapshots: dict[str, Snapshot | str] = dict(observation.failures)
    for name, reading in observation.readings.items():
        snapshot = of_running(fabric, fabric.devices[name], reading)
        snapshots[name] = replace(snapshot, boot=snapshot.boot or Boot.UNKNOWN)
    return snapshots
