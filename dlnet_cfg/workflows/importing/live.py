"""A survey of live devices, whose platforms are found by asking. It only reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.names import Selector, natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Attachment, Cable, Device, Hardware, Port, Role
from dlnet_cfg.platforms.driver import Connect
from dlnet_cfg.transport import pool
from dlnet_cfg.transport.access import Access, load_access
from dlnet_cfg.transport.errors import DeviceError, RefusedError, UnreachableError
from dlnet_cfg.transport.login import Login
from dlnet_cfg.workflows.importing.survey import Seen, Survey, valid_name
from dlnet_cfg.workflows.scope import USAGE, Live


def survey_devices(source: Live, limit: Sequence[str], candidates: Sequence[str]) -> Survey:
    access = load_access(source.access)
    names = _chosen(access, limit)
    # Before any worker starts, since the device libraries cannot be imported from two threads.
    drivers = {name: platforms.get(name).driver() for name in candidates}
    survey = Survey("imported")
    silent: dict[str, str] = {}
    results = pool.each(names, lambda name: _identify(name, access.login(name), drivers, silent), source.workers)
    for name, result in results.items():
        if isinstance(result, DeviceError):
            survey.failures.append(f"{name}: {result}")
        else:
            survey.devices[name] = result
    survey.notes += [f"{name} did not list its LLDP neighbours: {silent[name]}" for name in names if name in silent]
    return survey


def _chosen(access: Access, limit: Sequence[str]) -> list[str]:
    """A name or a range stands for itself, and a pattern for the access file's names that it matches."""
    listed = access.names()
    names = set() if limit else listed
    for pattern in limit:
        try:
            selector = Selector([pattern])
        except ValueError as error:
            raise InputError.of(USAGE, f"--limit: {error}") from None
        if not (matched := {*selector.names, *filter(selector.matches, listed)}):
            raise InputError.of(USAGE, f"--limit {pattern} matches no name in the access file", fix="Give the names.")
        names |= matched
    if not names:
        raise InputError.of(USAGE, "the access file names no device", fix="Name them with --limit, like leaf[1-8].")
    if invalid := sorted(name for name in names if valid_name(name) != name):
        raise InputError.of(USAGE, f"{invalid[0]!r} is not a valid device name", fix="Use letters, digits and . _ -")
    if len({name.casefold() for name in names}) < len(names):
        raise InputError.of(USAGE, "two of the devices' names differ only in letter case", fix="Name each device once.")
    return sorted(names, key=natural)


def _identify(name: str, login: Login, drivers: Mapping[str, Connect], silent: dict[str, str]) -> Seen:
    causes: dict[str, list[str]] = {}
    for platform, connect in drivers.items():
        try:
            return _read(name, platform, connect, login, silent)
        except (DeviceError, InputError) as error:
            causes.setdefault(str(error), []).append(platform)
    if len(causes) == 1:
        raise UnreachableError(next(iter(causes)))
    raise UnreachableError("; ".join(f"as {' or '.join(tried)}, {cause}" for cause, tried in causes.items()))


def _read(name: str, kind: str, connect: Connect, login: Login, silent: dict[str, str]) -> Seen:
    platform = platforms.get(kind)
    origin, hardware = Origin(name), Hardware(kind, chip=platform.chip(None))
    device = Device(name, Role.HOST if platform.is_nic else Role.LEAF, hardware, origin, tuned=platform.is_nic)
    nics: Mapping[str, str] = {}
    if platform.is_nic:
        with connect(device, login) as driver:
            nics = driver.nics()
        if not nics:
            raise RefusedError("it has no RDMA port")
        device.ports = {port: Port(0, device, port, hardware, Cable(origin), Attachment()) for port in nics}
    with connect(device, login) as driver:
        capture = driver.read()
        reading = platform.parse(capture, device)
        if platform.is_nic:
            # Of a port that another family drives, not even the MTU is read.
            ours = {port: held for port, held in reading.settings.items() if keys.MTU in held}
            if not ours:
                raise RefusedError("none of its RDMA ports is of this family")
            reading = replace(reading, settings=ours)
        else:
            reading = platform.hinted(reading, capture)
        models = {port: platform.pci_ids[pci] for port, pci in nics.items() if pci in platform.pci_ids}
        try:
            return Seen(reading, capture, list(driver.neighbours()), models)
        except DeviceError as error:
            silent[name] = str(error)
            return Seen(reading, capture, [], models)
