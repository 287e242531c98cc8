"""A survey of a folder of backups, with the LLDP outputs that lie among them."""

import re
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from dlnet_cfg.drift import saved
from dlnet_cfg.drift.backups import read_backups
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.spellings import Names
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.pasted import read_output
from dlnet_cfg.workflows.importing.survey import Seen, Survey, valid_name
from dlnet_cfg.workflows.scope import managed

# A terminal may hold the outputs of several devices, each after its prompt.
_PROMPT = re.compile(r"^(?:\S+@)?([\w.-]+)(?::\S*)?[#>$] ?(?:sudo |nv )?(?:sh\w* .*)?lldp.*$", re.M)
_COMMAND_WORDS = re.compile(r"(?:[-_. ]*(?:show|get|lldp\w*?|neighbou?rs?|information|detail|table)(?![a-z]))+[-_. ]*")


def survey_folder(folder: Path) -> Survey:
    backups = read_backups(folder)
    survey = Survey(valid_name(folder.resolve().name))
    survey.failures = [f"{each.origin or path}: {each.message}" for path, each in backups.failures.items()]
    # A valid name is never given away to a device that has none.
    taken: set[str] = set()
    for own in sorted(backups.readings, key=lambda name: valid_name(name) != name):
        path = backups.paths[own]
        name = next(each for each in _names_for(own, path) if each.casefold() not in taken)
        taken.add(name.casefold())
        if name != own:
            survey.notes.append(f"{own} is called {name} here, since an intent cannot take its own name")
        texts = saved.capture(path)
        neighbours = [each for text in texts.values() for each in lldp.read(text)]
        survey.devices[name] = Seen(backups.readings[own], texts, neighbours)
    # With one config for each device under its own name, and nothing else, `diff` cannot go wrong.
    files = {backups.paths.get(name) for name, seen in survey.devices.items() if seen.reading.hostname in (name, None)}
    if files != set(saved.entries(folder)) or any(seen.platform.is_nic for seen in survey.devices.values()):
        survey.unsure = folder
    names = survey.names()
    survey.skipped = [path for path in backups.skipped if not _take_neighbours(survey, names, path)]
    return survey


def _names_for(own: str, path: Path) -> Iterator[str]:
    """`diff` finds a device by its hostname, else by its file's name."""
    stem = path.name if path.is_dir() else path.stem
    valid = (name for name in (own, stem) if valid_name(name) == name)
    return chain(valid, [valid_name(own)], (f"{valid_name(own)}-{number}" for number in count(2)))


def _take_neighbours(survey: Survey, names: Names, path: Path) -> bool:
    try:
        first, *rest = _PROMPT.split(read_output(path, saved.RULE) if path.is_file() else "")
    except InputError:
        return False
    outputs = [(prompt, lldp.read(text)) for prompt, text in (("", first), *zip(rest[::2], rest[1::2], strict=True))]
    for prompt, neighbours in outputs:
        spellings = [prompt] if prompt else [*_COMMAND_WORDS.split(path.stem.lower()), path.name, path.parent.name]
        if owner := next(filter(None, map(names.find, spellings)), None):
            survey.devices[owner].neighbours += neighbours
        elif neighbours:
            survey.notes.append(f"{path} lists LLDP neighbours, but is named for no device that was read")
    return any(neighbours for _, neighbours in outputs)


def unmatched(survey: Survey, fabric: Fabric) -> list[str]:
    """Says which devices `diff` would not find in the folder that they came from."""
    if survey.unsure is None:
        return []
    failures = saved.collect(fabric.devices, managed(fabric), survey.unsure).failures
    return [f"`diff --configs` needs one file or folder that is named {name}: {why}" for name, why in failures.items()]
