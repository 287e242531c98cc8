"""What an audit or a check asks of a connected device. Nothing here can change it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Self

from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.lldp import Neighbour


class Reader(ABC):
    """One connection, owned by one thread.

    Every method raises `RefusedError` when the device answers no, and `UnreachableError` when it does not answer.
    """

    @abstractmethod
    def read(self) -> Capture:
        """The running state, for `Platform.parse`."""

    def startup(self) -> Capture | None:
        """The configuration that a reboot would load; None where the device keeps none apart from the running one."""
        return None

    def neighbours(self) -> Sequence[Neighbour]:
        """What LLDP shows on any port."""
        return ()

    def probe(self) -> Capture:
        """The outputs that `Platform.health` reads, by command, without those that the device refuses."""
        return {}

    def inspect(self) -> Capture:
        """A host's outputs for `Platform.inventory`."""
        return {}

    def nics(self) -> Mapping[str, str]:
        """A host's RDMA ports, of any family and linked or not, each with its PCI vendor and device."""
        return {}

    @abstractmethod
    def pending(self) -> tuple[str, ...]:
        """Transactions that are open or wait for a confirm, ours or anyone's."""

    @abstractmethod
    def close(self) -> None:
        """Never raises."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
