"""A switch's settings on their way to a fit."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key, QueueKeys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Lane
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.base import Fit, Limitation
from dlnet_cfg.platforms.shares import whole_percents

_NIC_ONLY = ("dcqcn.", "cnp.", "host.", keys.JOB_ENV, keys.RDMA_CM_TOS, keys.FORCED_TOS, keys.DCBX_WILLING)


class Draft:
    """What is refused stays, so that it shows as drift and the linter sees it."""

    def __init__(self, system: str, settings: Settings) -> None:
        self.system, self._asked = system, settings
        self.values = {key: value for key, value in settings.values.items() if not key.startswith(_NIC_ONLY)}
        self.limitations: list[Limitation] = []

    def refuse(self, key: Key[Any], message: str, fix: str) -> None:
        self.limitations.append(Limitation("unsupported-setting", key, message, fix))

    def note(self, key: Key[Any], message: str, fix: str) -> None:
        self.limitations.append(Limitation("setting-approximated", key, message, fix))

    def round(self, key: Key[Any], value: object, what: str, asked: str, held: str) -> None:
        if value != self.values[key]:
            self.note(key, f"{self.system} holds {what} of {asked} as {held}", f"write {held}")
        self.values[key] = value

    def percent(self, key: Key[Any], whole: int, what: str) -> None:
        self.round(key, float(whole), what, f"{self.values[key]:.4g}%", f"{whole}%")

    def drop(self, *unused: Key[Any]) -> None:
        for key in unused:
            self.values.pop(key, None)

    def refuse_all_but(self, supported: Collection[Key[Any]], reasons: Mapping[Key[Any], tuple[str, str]]) -> None:
        """`reasons` hold a message and a fix, where there is more to say than that it cannot be set."""
        for key in self.values:
            if key not in supported and not key.startswith(keys.FACT):
                usual = f"{key} cannot be set on {self.system}", "leave it out, or write keep"
                self.refuse(key, *reasons.get(key, usual))

    def bound_mtu(self, least: int, most: int, header: str = "the switch adds the Ethernet header itself") -> None:
        if not least <= (mtu := self.values.get(keys.MTU, least)) <= most:
            message = f"{self.system} takes an IP MTU from {least} to {most}, not {mtu}"
            self.refuse(keys.MTU, message, f"use at most {most}; {header}")

    def lanes(self) -> list[tuple[Lane, Key[Any]]]:
        """In order, each with the first key that asks for it."""
        return sorted({self.values[key]: key for key in reversed(keysets.LANES) if key in self.values}.items())

    def one_queue_each(self) -> list[tuple[Lane, Key[Any]]]:
        """Refuses a priority's second queue, and returns the lanes that are left."""
        first: dict[int, tuple[Lane, Key[Any]]] = {}
        for lane, key in self.lanes():
            if (held := first.setdefault(lane.priority, (lane, key))[0]) != lane:
                places = f"priority {lane.priority} is in {held.queue} and {lane.queue}"
                fix = "give these classes the same queue, or different priorities"
                self.refuse(key, f"{self.system} gives a priority one queue, and {places}", fix)
        return list(first.values())

    def round_shares(self) -> dict[int, int]:
        """To whole percents, which it returns by queue."""
        asked = {number: self.values[each.share] for number, each in enumerate(keys.QUEUE) if each.share in self.values}
        whole = whole_percents(asked)
        for number, percent in whole.items():
            self.percent(keys.QUEUE[number].share, percent, "a share")
            self.values.setdefault(keys.QUEUE[number].strict, False)
        return whole

    def refuse_wred(self, queue: QueueKeys) -> None:
        if self.values.get(queue.wred):
            self.refuse(queue.wred, f"dropping early is not written for {self.system}", "mark with ecn instead")

    def round_probability(self, queue: QueueKeys, *, takes_zero: bool) -> None:
        key = queue.ecn_probability
        if (asked := self.values.get(key)) is None:
            return
        if asked < 1 and (asked or not takes_zero):
            message = f"{self.system} cannot mark with a probability of {asked:g}%; the least is 1%"
            self.refuse(key, message, "write 1%, and raise max to keep the slope")
        else:
            self.round(key, float(round(asked)), "a marking probability", f"{asked:g}%", f"{round(asked)}%")

    def drop_idle_watchdog(self) -> None:
        """One that is off has no times and no action."""
        if self.values.get(keys.WATCHDOG) is False:
            self.drop(*keysets.WATCHDOG[1:])

    def round_time(self, key: Key[int], step: int, least: int, most: int) -> None:
        if (time := self.values.get(key)) is None:
            return
        if least <= time <= most:
            held = (time + step // 2) // step * step
            self.round(key, held, "a watchdog time", units.duration(time), units.duration(held))
        else:
            limits = f"from {units.duration(least)} to {units.duration(most)}"
            message = f"{self.system} takes this watchdog time {limits}, not {units.duration(time)}"
            self.refuse(key, message, "use one in range")

    def round_alpha(self, alphas: Sequence[Fraction]) -> None:
        """`alphas` rise."""
        alpha, least, most = self.values[keys.BUFFER_ALPHA], alphas[0], alphas[-1]
        if least <= alpha <= most:
            nearest = min(alphas, key=lambda each: max(each / alpha, alpha / each))
            self.round(keys.BUFFER_ALPHA, nearest, "an alpha", str(alpha), str(nearest))
        else:
            message = f"{self.system} takes an alpha from {least} to {most}, not {alpha}"
            self.refuse(keys.BUFFER_ALPHA, message, "use a power of two in that range")

    def finished(self) -> Fit:
        return Fit(Settings(self.values, self._asked.unknown, self._asked.assumed), tuple(self.limitations))
