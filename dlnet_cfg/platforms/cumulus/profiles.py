"""Which profile a port runs, and what each kind of profile means."""

from collections.abc import Callable, Mapping
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.values import Duplex, Lane, Threshold
from dlnet_cfg.platforms.cumulus import preset, vocabulary
from dlnet_cfg.platforms.cumulus.tree import Config, Tree, branch, find, value
from dlnet_cfg.platforms.cumulus.vocabulary import GLOBAL, MAPPING, MARKING, PAUSE, PFC, QUEUE_MAP, SCHEDULER
from dlnet_cfg.platforms.found import Found


def binding(port: str, kind: str) -> tuple[str, ...]:
    return "interface", port, "qos", kind, "profile"


def bound(config: Config, port: str, kind: str) -> str:
    return next(filter(None, (config.value(*binding(holder, kind)) for holder in config.holders(port))), GLOBAL)


def is_missing(config: Config, kind: str, name: str) -> bool:
    return name != GLOBAL and name not in config.branch("qos", kind)


def queue_of(config: Config, priority: int) -> int:
    return int(config.value(*QUEUE_MAP, str(priority), "traffic-class") or preset.queue(config, priority))


def _is_on(body: Tree, word: str, default: str = "enable") -> bool:
    return (value(body, word) or default).startswith("enable")


class Profile:
    """One that does not exist is `default-global`."""

    def __init__(self, config: Config, kind: str, name: str) -> None:
        self.config, self.kind = config, kind
        self.name = GLOBAL if is_missing(config, kind, name) else name
        self.path = ("qos", kind, self.name)
        self.body = preset.global_profile(config, kind) if self.name == GLOBAL else config.branch(*self.path)
        self.found = Found()
        self._left_out: set[Key[Any]] = set()

    def read(self) -> Found:
        _READERS[self.kind](self)
        if self.name != GLOBAL:
            # Whether a profile takes what it leaves out from the factory or from default-global is unconfirmed.
            usual = Profile(self.config, self.kind, GLOBAL).read().values
            self.found.assumed |= {key for key in self._left_out if self.found.values[key] != usual.get(key)}
        elif self.kind == MARKING and preset.mode(self.config) == preset.LOSSY:
            self.found.assumed |= self._left_out
        return self.found

    def put(self, key: Key[Any], held: object, *path: str, inherits: bool = True, assumed: bool = False) -> None:
        """`path` is where the profile says so, or would."""
        written = find(self.config.tree, *self.path, *path) is not None
        if inherits and not written:
            self._left_out.add(key)
        origin = None
        if not written and self.name == GLOBAL and "roce" in self.config.branch("qos"):
            origin = self.config.origin("qos", "roce", "mode")
        elif self.name in self.config.branch("qos", self.kind):
            origin = self.config.origin(*self.path, *path)
        self.found.put(key, held, origin, assumed=assumed)


def _mapping(profile: Profile) -> None:
    config, body = profile.config, profile.body
    profile.put(keys.TRUST, vocabulary.TRUST[body.get("trust", "l2")], "trust")
    queues = [queue_of(config, priority) for priority in keys.PRIORITIES]
    for word, table in (("dscp", keys.DSCP), ("pcp", keys.PCP)):
        for number, key in enumerate(table):
            path = (word, str(number), "switch-priority")
            priority = int(value(body, *path) or number * 8 // len(table))
            profile.put(key, Lane(priority, queues[priority]), *path)
            if queues[priority] != priority and config.branch(*QUEUE_MAP, str(priority)):
                profile.found.origins[key] = config.origin(*QUEUE_MAP, str(priority), "traffic-class")


def _pfc(profile: Profile) -> None:
    body = profile.body
    direction = Duplex.of(_is_on(body, "rx"), _is_on(body, "tx"))
    cause = next(((word,) for word in ("rx", "tx") if not _is_on(body, word)), None)
    listed = branch(body, "switch-priority")
    # We never write PFC without a pool for it, so one of ours that has lost its pool is not what we wrote.
    config = profile.config
    is_ours = profile.name.startswith(vocabulary.OURS)
    has_lost_pool = is_ours and not (config.fragment or preset.has_lossless_room(config))
    for priority, key in enumerate(keys.PFC):
        if str(priority) in listed and (has_lost_pool or preset.is_left_lossy(config, priority)):
            profile.put(key, Duplex.OFF, inherits=False, assumed=True)
        elif str(priority) in listed:
            profile.put(key, direction, *cause or ("switch-priority", str(priority)), inherits=False)
        else:
            profile.put(key, Duplex.OFF, "switch-priority", inherits=False)
    if "cable-length" in body or (listed and direction is not Duplex.OFF):
        length = float(body.get("cable-length", 10))
        profile.put(keys.CABLE_LENGTH, length, "cable-length", assumed="cable-length" not in body)
    # Pauses start when the port's reserve is filled up to xoff, which leaves the rest for what is on its way.
    headroom = max(0, int(body["port-buffer"]) - int(body.get("xoff-threshold", 0))) if "port-buffer" in body else False
    profile.put(keys.HEADROOM, headroom, "port-buffer", inherits=False, assumed=headroom is not False)
    if "xon-threshold" in body and "xoff-threshold" in body:
        levels = int(body["xon-threshold"]), int(body["xoff-threshold"])
        profile.put(keys.PAUSE_LEVELS, levels, "xon-threshold", inherits=False)


def _marking(profile: Profile) -> None:
    classes = branch(profile.body, "traffic-class")
    for number, queue in enumerate(keys.QUEUE):
        path, entry = ("traffic-class", str(number)), classes.get(str(number))
        marks = entry is not None and _is_on(entry, "ecn")
        drops = _is_on(entry or {}, "red", "disable")
        profile.put(queue.ecn, marks, *path, *(["ecn"] if "ecn" in (entry or {}) else []))
        profile.put(queue.wred, drops, *path, "red", assumed=drops and marks)
        if not marks or entry is None:
            continue
        profile.put(queue.ecn_probability, float(entry.get("probability", 100)), *path, "probability")
        for key, word, default in (
            (queue.ecn_min, "min-threshold", 150_000),
            (queue.ecn_max, "max-threshold", 1_500_000),
        ):
            if entry.get("mode") != "relative":
                profile.put(key, Threshold(int(entry.get(word, default)), "bytes"), *path, word)
            elif percent := entry.get(f"{word}-percent"):
                profile.put(key, Threshold(int(percent), "percent"), *path, f"{word}-percent")
            else:
                reason = f"the default of {word}-percent is not known"
                profile.found.doubt((key,), reason, profile.config.origin(*profile.path, *path))


def _scheduler(profile: Profile) -> None:
    """A queue that a scheduler leaves out is round-robin with no share."""
    for number, queue in enumerate(keys.QUEUE):
        path = ("traffic-class", str(number))
        entry = branch(profile.body, *path)
        strict = entry.get("mode") == "strict"
        profile.put(queue.strict, strict, *path, "mode", inherits=False)
        if not strict:
            profile.put(queue.share, float(entry.get("bw-percent", 0)), *path, "bw-percent", inherits=False)


def _pause(profile: Profile) -> None:
    body = profile.body
    is_used = bool(body) or profile.name != GLOBAL
    profile.put(keys.LINK_PAUSE, Duplex.of(_is_on(body, "rx"), _is_on(body, "tx")) if is_used else Duplex.OFF)


_READERS: Mapping[str, Callable[[Profile], None]] = {
    MAPPING: _mapping,
    PFC: _pfc,
    MARKING: _marking,
    SCHEDULER: _scheduler,
    PAUSE: _pause,
}
