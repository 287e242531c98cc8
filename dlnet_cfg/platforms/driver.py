"""What a rollout asks of a connected device."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.reader import Reader
from dlnet_cfg.transport.errors import RefusedError
from dlnet_cfg.transport.login import Login

OUR_NAME = re.compile(r"DLNET-[A-Za-z0-9-]+")


def checked_name(name: str) -> str:
    if not OUR_NAME.fullmatch(name):
        raise RefusedError(f"{name!r} is not the name of a transaction or checkpoint of ours")
    return name


@dataclass(frozen=True, slots=True)
class Status:
    pending: tuple[str, ...] = ()  # transactions that are open or wait for a confirm, ours or anyone's
    unsaved: bool = False  # saving would also save someone else's edits
    saved_digest: str = ""  # of the saved configuration, where anyone's save can catch our unsaved change


class Driver(Reader):
    """A connection that can also write.

    After an `UnreachableError` the outcome of a write is unknown. Transactions and checkpoints are known by name
    alone, so a new connection, or a new process, can finish what another began. Names match `OUR_NAME`.
    """

    @abstractmethod
    def status(self) -> Status: ...

    def pending(self) -> tuple[str, ...]:
        """That part of `status`, where it can be had for less."""
        return self.status().pending

    @abstractmethod
    def counters(self) -> Mapping[str, Counters]:
        """By port, for the device's linked ports."""

    @abstractmethod
    def apply(self, transaction: str, commands: Sequence[str], inverse: Sequence[str], timer: int) -> None:
        """Arms a timer of that many seconds on the device, then makes the change, unsaved. Closing leaves it armed.

        On a platform with no timer the change is final at once: it is never pending, and `confirm` does nothing.
        After a refusal the device may hold a part of the change, which `abort` or the inverse takes back.
        """

    @abstractmethod
    def confirm(self, transaction: str) -> None:
        """Stops the timer and keeps the change, unsaved. Refuses once the timer has fired."""

    @abstractmethod
    def abort(self, transaction: str) -> None:
        """Takes back an open or unconfirmed transaction now, and returns when that is done. Otherwise does nothing."""

    @abstractmethod
    def save(self, commands: Sequence[str]) -> None:
        """Runs a change's `save` or `unsave`, and checks that it took. It is safe to repeat."""

    @abstractmethod
    def checkpoint(self, name: str) -> bool:
        """Keeps the running configuration on the device; False on a platform that has no checkpoints."""

    @abstractmethod
    def restore(self, name: str) -> None:
        """Replaces the whole running configuration with a checkpoint, unsaved."""

    @abstractmethod
    def release(self, run: str) -> None:
        """Removes the checkpoints and finished transactions whose names start with `run`."""


Connect = Callable[[Device, Login], Driver]
