"""The folder of `--save`: each round's raw outputs as text, and an index of when each was taken."""

import contextlib
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import Field, FiniteFloat

from dlnet_cfg.drift.saved import RULE
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.source.text import read_text
from dlnet_cfg.verify import stored
from dlnet_cfg.verify.links.samples import Round, Sample
from dlnet_cfg.verify.outputs import Gathered

INDEX = "samples.json"
_ROUNDS = ("first", "second")


class _Taken(stored.Part):
    at: FiniteFloat
    commands: list[str]


class _Round(stored.Part):
    taken: dict[str, _Taken]
    unread: dict[str, str]


class _Index(stored.Document):
    KIND = "link samples"
    rounds: list[_Round] = Field(min_length=1, max_length=len(_ROUNDS))


def _files(folder: Path, number: int, device: Device, commands: Sequence[str]) -> dict[str, Path]:
    def name(command: str) -> str:
        return re.sub(r"[^A-Za-z0-9]+", "-", command)[:60].strip("-")

    home = folder / _ROUNDS[number] / device.name
    return {command: home / f"{place:02}-{name(command)}.txt" for place, command in enumerate(commands, 1)}


class Writer:
    def __init__(self, draft: Path) -> None:
        self._draft = draft
        self._taken: list[dict[str, _Taken]] = [{} for _ in _ROUNDS]
        self._failure: OSError | None = None

    def keep(self, number: int, device: Device, at: float, capture: Capture) -> None:
        try:
            for command, path in _files(self._draft, number, device, list(capture)).items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(capture[command], "utf-8", "replace")
        except OSError as error:
            self._failure = error  # raised here, it would pass for the device's
        self._taken[number][device.name] = _Taken(at=round(at, 6), commands=list(capture))

    def finish(self, rounds: Sequence[Round]) -> None:
        if self._failure:
            raise self._failure
        index = [
            _Round(
                taken={name: taken[name] for name in each.results},
                unread={name: why for name, why in each.devices.items() if why is not None},
            )
            for each, taken in zip(rounds, self._taken, strict=False)
        ]
        (self._draft / INDEX).write_text(stored.text(_Index(rounds=index)), "utf-8")


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """The folder appears whole or not at all, and never in place of anything."""

    def refusal(problem: str) -> InputError:
        return InputError.of("invalid-output", f"{folder} {problem}", Origin(str(folder)), "Name a new folder.")

    target = folder.resolve()
    draft = target.parent / f".{target.name}.{secrets.token_hex(4)}"
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise refusal("is not an empty folder")
        draft.mkdir(parents=True)
        yield Writer(draft)
        draft.rename(target)
    except OSError as error:
        raise refusal(f"cannot be written: {error.strerror}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _round(folder: Path, number: int, listed: _Round, devices: Sequence[Device]) -> Round:
    samples, read = {}, dict[str, str | None]()
    for device in devices:
        if (taken := listed.taken.get(device.name)) is None:
            read[device.name] = listed.unread.get(device.name, f"{folder} has no sample of it")
            continue
        files = _files(folder, number, device, taken.commands)
        try:
            capture = {command: read_text(path, RULE) for command, path in files.items()}
        except InputError as error:
            read[device.name] = error.findings[0].message
        else:
            samples[device.name], read[device.name] = Sample.of(device, taken.at, capture), None
    return Gathered(samples, read)


def read(folder: Path, devices: Sequence[Device]) -> list[Round]:
    index = stored.load(_Index, folder / INDEX, RULE, "Take the samples again with --save.")
    return [_round(folder, number, listed, devices) for number, listed in enumerate(index.rounds)]
