"""What an export leaves out or changes, said once for all the devices that it concerns."""

import textwrap
from collections.abc import Iterable

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.names import fold
from dlnet_cfg.workflows.scope import USAGE

_WIDTH = 118


class Notes:
    def __init__(self) -> None:
        self._devices: dict[str, list[str]] = {}

    def add(self, text: str, devices: Iterable[str]) -> None:
        """With no devices there is nothing to say."""
        for device in devices:
            self._devices.setdefault(text, []).append(device)

    def lines(self) -> list[str]:
        return [f"{', '.join(fold(devices))}: {text}" for text, devices in self._devices.items()]

    def heading(self, *paragraphs: str) -> str:
        """The comment that opens a file."""
        notes = (f"Note: {line}" for line in self.lines())
        return comment("Written by dlnet-cfg: edit the intent, not this file.", *paragraphs, *notes)

    def nothing_for(self, tool: str, needs: str) -> InputError:
        message = "; ".join([f"the intent has nothing for {tool}", *self.lines()])
        return InputError.of(USAGE, message, fix=f"This export needs {needs}.")


def comment(*paragraphs: str) -> str:
    """`#` lines that no text can break out of."""
    rows = []
    for paragraph in paragraphs:
        plain = "".join(character if character.isprintable() else " " for character in paragraph)
        rows += textwrap.wrap(plain, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return "".join(f"# {row}\n" for row in rows)
