"""The limit on what a device may send in answer to one request, on every transport."""

from dlnet_cfg.transport.errors import UnreachableError

MOST_BYTES = 64 << 20


class TooLargeError(UnreachableError):
    def __init__(self) -> None:
        super().__init__(f"the reply is larger than the limit of {MOST_BYTES >> 20} MiB")
