"""What an audit asks of a connected device. Nothing here can change it."""

from abc import ABC, abstractmethod
from typing import Self

from dlnet_cfg.platforms.base import Capture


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
