"""Each parser, with what consumes its result. A target returns or raises InputError, whatever its input."""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.drift import shards
from dlnet_cfg.drift.compare import cell_of
from dlnet_cfg.drift.observe import Observation, observed_fabric, port_settings
from dlnet_cfg.drift.snapshot import as_reading
from dlnet_cfg.fabric import codec, keys, names
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.meaning import applicable, settle
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.lint import lint
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.report import benchmark as benchmark_view
from dlnet_cfg.rollout import journal, plan
from dlnet_cfg.rollout.inventory import DeviceRecord
from dlnet_cfg.source import quantities
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.verify.benchmark import baseline as benchmark_baseline
from dlnet_cfg.verify.benchmark import check as benchmark_check
from dlnet_cfg.verify.benchmark.files import runs_in
from dlnet_cfg.verify.hosts import check as hosts_check
from dlnet_cfg.verify.links import baseline as link_baseline
from dlnet_cfg.verify.links import check as links_check
from dlnet_cfg.verify.links.samples import Sample
from dlnet_cfg.verify.outputs import Gathered
from dlnet_cfg.workflows.audit import history
from dlnet_cfg.workflows.compile import compile_fabric
from dlnet_cfg.workflows.scope import RefusalError
from tests.fuzz.seeds import corpus, files, literals, parts, unzipped
from tests.intent.sheets import sample
from tests.support import BASE, MIXED, SMALL, intent
from tests.verify import test_benchmark as logs
from tests.verify.links.scene import FABRIC, Scene

_DEVICES = dict(
    zip(platforms.NAMES, ("leaf1", "spine1", "leaf2", "spine2", "leaf3", "gpu3", "gpu5", "gpu1"), strict=True)
)
_NOW = datetime(2025, 11, 21, tzinfo=UTC)
_fabric = cache(load_fabric)


class Target(NamedTuple):
    run: Callable[[bytes], object]  # it may write in the current folder
    seeds: Callable[[], list[bytes]]
    phrases: Callable[[], list[bytes]] = list  # more texts to splice from


def _file(name, data):
    (path := Path(name)).write_bytes(data)
    return path


def _text(data):
    return data.decode(errors="replace")


def _intent(data):
    _file("base.yaml", (MIXED if b"mixed" in data else BASE).read_bytes())
    fabric = load_fabric(_file("intent.yaml", data))
    if len(fabric.ports) < 500:  # a large one is slow without being at fault
        with suppress(RefusalError):
            compile_fabric(fabric)
    return fabric


def _quantity(data):
    found = []
    for name in (name for name in vars(quantities) if name.startswith("parse_")):
        with suppress(ValueError):
            found.append(getattr(quantities, name)(_text(data)))
    return found


def _range(data):
    pattern = _text(data)
    if 1000 < names.size(pattern) <= names.MOST_NAMES:
        return None
    try:
        selector, expanded = names.Selector([pattern]), names.expand(pattern)
    except ValueError:
        return None
    assert all(map(selector.matches, expanded))
    assert {name for each in names.fold(expanded) for name in names.expand(each)} == set(expanded)
    return names.summary(expanded)


def _access(data):
    access = load_access(_file("access.yaml", data))
    return [access.login(name).endpoint for name in _DEVICES.values()]


def _csv(data):
    return load_fabric(sample.write(data))


def _xlsx(data):
    with zipfile.ZipFile("cabling.xlsx", "w") as archive:
        for number, (name, text) in enumerate(parts(data).items()):
            archive.writestr(name if re.fullmatch(r"[ -~]{1,99}", name) else str(number), text)
    return load_fabric(_file("pod.yaml", f"{sample.DEVICES}links: [{{file: cabling.xlsx}}]\n".encode()))


@lru_cache(maxsize=4096)
def _lint_as_read(device, settings):
    observation = Observation({device.name: as_reading(device, dict(settings))}, {})
    lint(observed_fabric(_fabric(MIXED), observation))


@cache
def _moved(name):
    """Settings that differ from the seeds', so that a change has work to do."""
    moves = (
        "policy: {mtu: 4200, classes: {roce: {dscp: 24, share: 80%}, other: {share: 20%}}, watchdog: {detect: 400ms}}"
    )
    fabric = load_fabric(intent(Path(), moves, MIXED))
    return fabric.settings_of(fabric.devices[name])


def _config(name, data):
    platform, capture, device = platforms.get(name), parts(data), _fabric(MIXED).devices[_DEVICES[name]]
    for text in capture.values():
        platform.recognises(text)
    if len(data) % 4 == 0:  # as a backup is read, with no intent; not always, since it doubles the time
        platform.hinted(platform.parse(capture), capture)
    reading = platform.parse(capture, device)
    platform.outline(reading, capture)
    desired = _fabric(MIXED).settings_of(device)
    platform.boot(reading, device, desired)
    held = {port: port_settings(reading, port, wanted) for port, wanted in desired.items()}
    _lint_as_read(device, tuple(held.items()))
    intended = {port: applicable(wanted, held[port]) for port, wanted in _moved(device.name).items()}
    settled = {port: settle(wanted, held[port], cell_of(device)) for port, wanted in intended.items()}
    with suppress(CannotChangeError):
        platform.change(reading, device, settled, intended=intended)
    return reading.settings


def _health(name, data):
    device = _fabric(MIXED).devices[_DEVICES[name]]
    ports = platforms.get(name).health_of(parts(data), device)
    if not ports.keys().isdisjoint(device.ports):
        rounds = [Gathered({device.name: Sample(at, ports)}, {device.name: None}) for at in (0, 10)]
        links_check.check(_fabric(MIXED), rounds, None)
    return ports


def _inventory(data):
    host = _DEVICES[platforms.NIC_FAMILIES[len(data) % len(platforms.NIC_FAMILIES)]]
    return hosts_check.check(_fabric(MIXED), Gathered({host: parts(data)}, {host: None}))


def _lldp(data):
    lldp.addresses(_text(data))
    return lldp.read(_text(data))


def _judged(text, baseline=None):
    terms = benchmark_check.Terms(0.8, 0.1, baseline)
    _, standings = benchmark_check.check(_fabric(BASE), runs_in(text, "run.log"), terms)
    return benchmark_view.table(standings), benchmark_view.data(standings)


def _benchmark_logs():
    bandwidth, latency = ("Bandwidth", "Bandwidth (MB/s)", 48000), ("Allreduce Latency", "Avg Latency(us)", 90)
    made = [logs.nccl(95), logs.nccl(40, test="alltoall"), logs.perftest(390), logs.osu(*bandwidth), logs.osu(*latency)]
    return [text.encode() for text in made] + corpus("nic/nccl*") + corpus("nic/ib_*") + corpus("nic/osu*")


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _sealed(data, seal):
    """With a checksum that holds, or nothing behind the checksum would be reached."""
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        return data
    return json.dumps(body | seal(body)).encode() if isinstance(body, dict) else data


def _plan(data):
    loaded = plan.load_plan(_file("plan.json", _sealed(data, lambda body: {"checksum": _digest(body)})))
    states = [each for member in loaded.members.values() for each in (member.start, member.final)]
    states += [each for _, step in loaded.steps() for each in (step.before, step.target, step.after)]
    devices = loaded.devices()
    return list(map(loaded.settings, states)), [platforms.of(devices[step.device]) for _, step in loaded.steps()]


def _plans():
    states, device = plan.States(), _fabric(SMALL).devices["gpu1"]
    held = states.of(_fabric(SMALL).settings_of(device))
    sent = {"commands": ["true"], "inverse": ["true"], "disruption": "hitless", "disrupted": [], "reaches": []}
    step = plan.Step(device="gpu1", before=held, target=held, after=held, **sent)
    made = plan.Plan(
        fabric="pod",
        intent_digest="",
        limit=[],
        digests={},
        after_reboot={},
        notes=[],
        members={"gpu1": plan.Member(device=DeviceRecord.of(device), start=held, final=held)},
        waves=[plan.Wave(number=1, stage="prepare", canary=True, steps=[step])],
        risks=[plan.Risk(consent="loss", reason="it drops", devices=["gpu1"])],
        states=states.stored,
    )
    return [made.model_dump_json().encode()]


def _journal(data):
    """Each item of a JSON list is a record; anything else is the file itself."""
    with suppress(ValueError, TypeError, RecursionError):
        bodies = [json.dumps(record).encode() for record in json.loads(data)]
        data = b"".join(b"%08x %s\n" % (zlib.crc32(body), body) for body in bodies)
    devices = journal.read_history(_file("journal.log", data)).devices.values()
    return [codec.decode(stored) for device in devices for stored in (device.theirs or {}).values()]


def _journals():
    fields = {"time": 1.5, "device": "leaf1", "wave": 1, "transaction": "t", "deadline": 9, "digest": "d", "cause": "c"}
    fields["theirs"] = {"Ethernet1/1": codec.encode(Settings({keys.MTU: 1500, keys.TRUST: Trust.DSCP}))}
    return [json.dumps([{"event": event, **fields} for event in journal.Event]).encode()]


def _snapshot(data):
    Path("shards").mkdir(exist_ok=True)
    _file("shards/shard-0.json", _sealed(data, lambda body: {"sha256": _digest(body.get("contents"))}))
    fabric = _fabric(SMALL)
    found = shards.load(Path("shards"), fabric, list(fabric.devices.values()), _NOW, timedelta(days=1))
    return [each for each in found.values() if not isinstance(each, str)]


def _history(data):
    loaded, _ = history.load(_file("history.json", data))
    return [_NOW - each.since.astimezone(UTC) for each in (*loaded.open, *loaded.events, *loaded.undelivered)]


def _histories():
    found = history.Open(kind="drift", topic="mtu", device="leaf1", ports=["Ethernet1/1"], since=_NOW, lossy_pairs=2)
    event = history.Event(change="new", at=_NOW, since=_NOW, message="drift in mtu", devices=["leaf1"])
    return [history.History(open=[found], events=[event], undelivered=[event]).model_dump_json().encode()]


def _link_baseline(data):
    usual = link_baseline.load(_file("baseline.json", data), FABRIC)
    return Scene().pause("leaf1:Ethernet1/1", 6000, flowing=2e10).verify(usual)


def _link_baselines():
    link_baseline.save(Scene().health().inquiry, path := Path("baseline.json"))
    return [path.read_bytes(), *files("tests/verify/links/baseline-1.json")]


def _benchmark_baseline(data):
    return _judged(logs.nccl(82), benchmark_baseline.load(_file("baseline.json", data)))


def _folder(name):
    return "nic" if name in platforms.NIC_FAMILIES else name


def _configs(name):
    own = files(f"tests/forms/saved/{_DEVICES[name]}.*", f"golden/mixed/switches/{_DEVICES[name]}.*")
    others = [*literals(f"platforms/{name}/*", f"lab/{name}/*"), *corpus(f"{_folder(name)}/*")]
    return own + [data for data in others if platforms.get(name).recognises(_text(data))]


def _phrases(name):
    return literals(*(f"platforms/{name}/test_{topic}" for topic in ("parse", "read", "change")), holding=" ")


def _outputs(name):
    if name in platforms.NIC_FAMILIES:
        return (
            files(f"tests/forms/saved/{_DEVICES[name]}.*") + literals("platforms/linux/test_health") + corpus("nic/*")
        )
    found = literals(f"platforms/{name}/test_counters", "platforms/test_switch_health") + corpus(f"{name}/**/*")
    return [data for data in found if not platforms.get(name).recognises(_text(data))]


def _workbook():
    book = sample.workbook(
        Cables=[*sample.table(sample.CLEAN), [], ["=A1", 400, 2.5, _NOW.date(), True]], Notes=[["x"]]
    )
    book["Cables"].merge_cells("A4:B4")
    book["Cables"].row_dimensions[5].hidden = True
    return [unzipped(sample.workbook(Cables=sample.table(sample.CLEAN))), unzipped(book)]


def _listed(*texts):
    return lambda: [text.encode() for text in texts]


TARGETS = {
    "intent": Target(
        _intent,
        lambda: (
            [*files("intent/8-gpus.yaml", "intent/mixed.yaml", "tests/intent/*.yaml", "tests/cases/*/*.yaml")]
            + [
                b"include: [base.yaml]\n" + text
                for text in literals("intent/test_*", "lint/test_*designs", holding=": ")
            ]
        ),
    ),
    "quantity": Target(_quantity, _listed("400GbE", "150 kbytes", "0.2s", "2000 cells", "55%", "2:1", "1/256", "3m")),
    "range": Target(_range, _listed("leaf[1-4]", "gpu[001-016,21]:eth[0-24:8]", "spine*", "r[1-2]-*x?")),
    "access": Target(_access, lambda: [b"version: 1\n", *literals("transport/test_access", holding=": ")]),
    "csv": Target(_csv, lambda: [sample.CLEAN.encode(), *literals("intent/sheets/test_text")]),
    "xlsx": Target(_xlsx, _workbook),
    **{
        f"{name}-config": Target(*(partial(each, name) for each in (_config, _configs, _phrases)))
        for name in platforms.NAMES
    },
    **{f"{name}-health": Target(partial(_health, name), partial(_outputs, name)) for name in platforms.NAMES},
    "inventory": Target(_inventory, lambda: literals("platforms/linux/*", "verify/hosts/*") + corpus("nic/*")),
    "lldp": Target(_lldp, lambda: literals("platforms/test_lldp", "verify/test_cabling") + corpus("*/*lldp*")),
    "benchmark": Target(lambda data: _judged(_text(data)), _benchmark_logs),
    "plan": Target(_plan, _plans),
    "journal": Target(_journal, _journals),
    "snapshot": Target(_snapshot, lambda: files("tests/workflows/audit/shard-0.json")),
    "history": Target(_history, _histories),
    "link-baseline": Target(_link_baseline, _link_baselines),
    "benchmark-baseline": Target(_benchmark_baseline, lambda: files("tests/verify/benchmark-baseline-1.json")),
}


def attempt(target, data):
    """The result, or None for an input that is refused."""
    with suppress(InputError):
        return target.run(data)
