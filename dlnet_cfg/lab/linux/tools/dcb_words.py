"""How `dcb` reads the words of its command line."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from dlnet_cfg.lab.linux.calls import ToolError

T = TypeVar("T")


def what_is(word: str) -> ToolError:
    return ToolError(f'What is "{word}"?')


def sections(args: list[str], keys: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Each key with the words that follow it."""
    found: list[tuple[str, list[str]]] = []
    for word in args:
        if word in keys:
            found.append((word, []))
        elif found and (":" in word or not found[-1][1]):
            found[-1][1].append(word)
        else:
            raise what_is(word)
    if any(not words for _, words in found):
        raise ToolError('Command line is not complete. Try option "help"', 255)
    return found


def number(text: str, high: int) -> int:
    if not re.fullmatch(r"0x[0-9a-fA-F]+|0[0-7]*|[1-9][0-9]*", text):
        raise ValueError(text)
    value = int(text, 16 if text.startswith("0x") else 8 if text.startswith("0") else 10)  # as strtoul reads it
    if value > high:
        raise ValueError(text)
    return value


def on_off(text: str) -> bool:
    return bool(("off", "on").index(text))


def single(key: str, words: list[str], parse: Callable[[str], T]) -> T:
    try:
        (word,) = words
        return parse(word)
    except ValueError:
        raise ToolError(f'Error: argument of "{key}" is wrong: "{" ".join(words)}"') from None


def mapped(old: Sequence[T], key: str, words: list[str], parse: Callable[[str], T]) -> tuple[T, ...]:
    new = list(old)
    for word in words:
        index, _, value = word.partition(":")
        try:
            for each in range(8) if index == "all" else [number(index, 7)]:
                new[each] = parse(value)
        except ValueError:
            raise ToolError(f"Invalid {key} mapping {word}") from None
    return tuple(new)


def size(text: str) -> int:
    match = re.fullmatch(r"([0-9]+)([km]?)b?", text.lower())
    if match is None:
        raise ValueError(text)
    return int(match[1]) * {"": 1, "k": 2**10, "m": 2**20}[match[2]]
