"""Settings that the switch has once: the queue map, the watchdog's timers and the buffer."""

from collections.abc import Iterable
from dataclasses import replace

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings, Values
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.base import CannotChangeError
from dlnet_cfg.platforms.cumulus import preset, vocabulary
from dlnet_cfg.platforms.cumulus.profiles import queue_of
from dlnet_cfg.platforms.cumulus.tree import Config, Path, merged, put, remove
from dlnet_cfg.platforms.cumulus.vocabulary import ALPHA, POLL, POOL, QUEUE_MAP, ROBUSTNESS

_LOSSY_POOL = "default-lossy"
_FIRST_LOSSLESS_POOL = 50  # percent, as in the vendor's guide


def written(config: Config, ports: Iterable[Settings], *, spell_out: bool) -> Config:
    """A copy with what these ports ask of the switch. With `spell_out`, even what it holds anyway is written."""
    config = replace(config, tree=merged(config.tree))
    distinct = list(dict.fromkeys(ports))
    wanted = {key: value for each in distinct for key, value in each.values.items()}
    paused = {n for each in distinct for n, key in enumerate(keys.PFC) if each.get(key) not in (None, Duplex.OFF)}
    pauses = bool(paused) or any(each.get(keys.LINK_PAUSE) not in (None, Duplex.OFF) for each in distinct)
    _pools(config, wanted, pauses=pauses)
    _pool_priorities(config, paused)
    lanes = {each[key] for each in distinct for key in keysets.LANES if key in each}
    for priority, queue in sorted(lanes):
        if spell_out or queue != queue_of(config, priority):
            is_default = not spell_out and queue == preset.queue(config, priority)
            _assign(config, (*QUEUE_MAP, str(priority), "traffic-class"), None if is_default else queue)
    _timers(config, wanted, spell_out=spell_out)
    if (alpha := wanted.get(keys.BUFFER_ALPHA)) is not None:
        word = next((word for word, each in vocabulary.ALPHAS.items() if each == alpha), "alpha_0")
        _assign(config, ALPHA, None if alpha is False else word)
    return config


def _assign(config: Config, path: Path, value: object) -> None:
    if value is None:
        remove(config.tree, path)
    else:
        put(config.tree, path, str(value))


def _timers(config: Config, wanted: Values, *, spell_out: bool) -> None:
    held_poll = int(config.value(*POLL) or vocabulary.DEFAULT_POLL)
    held_count = int(config.value(*ROBUSTNESS) or vocabulary.DEFAULT_ROBUSTNESS)
    detect, poll = (wanted.get(key, 0) // MILLISECOND for key in vocabulary.TIMERS)
    poll = poll or (detect and vocabulary.poll_for(detect, held_poll)) or 0
    if poll and (spell_out or poll != held_poll):
        _assign(config, POLL, poll)
    if poll and detect and (spell_out or detect // poll != held_count):
        _assign(config, ROBUSTNESS, max(1, detect // poll))


def _pools(config: Config, wanted: Values, *, pauses: bool) -> None:
    """Pausing needs a lossless pool. A pool that is kept gives way to one that is asked for."""
    for key, pool in zip(keysets.POOLS, (preset.lossless_pool(config), _LOSSY_POOL), strict=True):
        if pool and wanted.get(key) is False:
            _assign(config, (*POOL, pool, "memory-percent"), None)
    lossless, lossy = (None if wanted.get(key, False) is False else round(wanted[key]) for key in keysets.POOLS)
    if (pauses or lossless) and lossless != 0 and preset.mode(config) == preset.LOSSY:
        _assign(config, ("qos", "roce", "mode"), preset.LOSSLESS)
    name, pools = preset.lossless_pool(config), preset.pools(config)
    room = 100 - sum(percent or 0 for other, percent in pools.items() if other not in (name, _LOSSY_POOL))
    if lossless is None and pauses and not preset.has_lossless_room(config):
        lossless = _FIRST_LOSSLESS_POOL * room // 100 if lossy is None else room - lossy
    if lossless is None and lossy is None:
        return
    held = (pools[name] if name else 0), pools[_LOSSY_POOL]
    if lossless is None:
        lossless = min(room if held[0] is None else held[0], room - (lossy or 0))
    if lossy is None:
        lossy = min(held[1] or room, room - lossless)
    if (lossless, lossy) == held:
        return
    if not config.fragment and (lossless + lossy > room or lossy < 1 or lossless < 0):
        raise CannotChangeError(f"a lossless pool of {lossless}% and a lossy one of {lossy}% do not fit in {room}%")
    _assign(config, (*POOL, name or "default-lossless", "memory-percent"), lossless or None)
    _assign(config, (*POOL, _LOSSY_POOL, "memory-percent"), None if lossy == 100 else lossy)


def _pool_priorities(config: Config, paused: set[int]) -> None:
    """Where the pools list their priorities, those that pause belong in the lossless one."""
    lossless = preset.lossless_pool(config)
    for name, pool in list(config.branch(*POOL).items()):
        for priority in map(str, paused if lossless and pool.get("switch-priority") else ()):
            if name == lossless:
                put(config.tree, (*POOL, name, "switch-priority", priority), {})
            else:
                remove(config.tree, (*POOL, name, "switch-priority", priority))
