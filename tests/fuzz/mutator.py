"""Edits that keep a text nearly well formed, and so get further into a parser than changed bytes do."""

import json
import re

from tests.fuzz.seeds import BREAK

NUMBERS = (
    *("0", "0", "-1", "1", "7", "8", "9", "63", "64", "100", "101", "256", "65536", "007", "1.5", "0.0", "1.2.3", "."),
    *("", "-", "+1", "1_0", "1,0", ",", "7-1", "0-", "0-99999999999", "0x", "0xg", "1e999", "1e-320", "nan", "inf"),
    *("4294967296", "9" * 20, "9" * 400, "9" * 5000, "0." + "0" * 320 + "1", "N/A"),
    *("\N{SUPERSCRIPT TWO}", "\N{ARABIC-INDIC DIGIT THREE}", "\N{CIRCLED DIGIT ONE}"),
)
WORDS = (
    "",
    '"',
    "'",
    "{",
    "}",
    "[",
    "]",
    "{}",
    "[]",
    "(",
    ";",
    ":",
    "|",
    "*",
    "\\",
    "/",
    "null",
    "true",
    "\0",
    "\ud800",
)
VALUES = (
    None,
    True,
    0,
    -1,
    8,
    1.5,
    10**400,
    1e308,
    float("nan"),
    float("inf"),
    "",
    "x",
    "\ud800",
    [],
    {},
    [[]],
    [None],
)
_EDGES = ("0", "99", "999", "9" * 400, "9" * 5000, "\N{SUPERSCRIPT TWO}")
_NUMBER = re.compile(r"[0-9]+")
_TOKEN = re.compile(r"""[^\s"'<>{}\[\],:;=|]+""")
_WORD = re.compile(r"\S+")


def _places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def sweep(seeds):
    """Each kind of line once, in the first seed that has it, with each edit that most often breaks a parser."""
    seen = set()
    for seed in seeds:
        lines = seed.decode(errors="replace").split("\n")
        for at, line in enumerate(lines):
            if (kind := _NUMBER.sub("0", line.strip())) in seen:
                continue
            seen.add(kind)
            numbers = list(_NUMBER.finditer(line))
            edits = [
                line[: each.start()] + edge + line[each.end() :]
                for each in numbers[:3] + numbers[3:][-1:]
                for edge in _EDGES
            ]
            for edit in (line.rstrip().rpartition(" ")[0], *edits):
                yield "\n".join([*lines[:at], edit, *lines[at + 1 :]]).encode()


class Mutator:
    """`donors` are the texts that lines and tokens are spliced in from."""

    def __init__(self, random, donors):
        self._random, self._pick = random, random.choice
        self._donors = [lines for text in donors if (lines := text.decode(errors="replace").splitlines())]

    def mutated(self, data):
        parts = data.decode(errors="replace").split(BREAK)
        (at,) = self._random.choices(range(len(parts)), [len(part) ** 0.5 + 0.01 for part in parts])
        name, text = parts[at].partition("\n")[::2] if at else ("", parts[at])
        for _ in range(self._pick((1, 1, 2, 3, 5, 8))):
            text = self._once(text)
        parts[at] = f"{name}\n{text}" if at else text
        return BREAK.join(parts).encode(errors="replace")

    def _once(self, text):
        if self._random.random() < 0.8:
            try:
                return self._json(json.loads(text))
            except (ValueError, RecursionError):
                pass
        lines = text.split("\n")
        at = self._random.randrange(len(lines))
        if (draw := self._random.random()) < 0.35:
            self._lines(lines, at)
        elif draw < 0.45 and (numbers := _NUMBER.findall(lines[at])):
            # A number that names something must change wherever it stands, to go on being used.
            new = self._pick(NUMBERS)
            return re.sub(f"(?<![0-9]){self._pick(numbers)}(?![0-9])", new, text, count=40)
        else:
            if self._random.random() < 0.25:
                lines.insert(at, self._pick(self._pick(self._donors)))
            lines[at] = self._tokens(lines[at])
        return "\n".join(lines)

    def _lines(self, lines, at):
        span, other = slice(at, at + self._pick((1, 1, 2, 5, 20))), self._random.randrange(len(lines))
        donor = self._pick(self._donors)
        match self._pick(("drop", "drop", "repeat", "swap", "splice", "splice", "cut", "indent")):
            case "drop":
                del lines[span]
            case "repeat":
                lines[other:other] = lines[span]
            case "swap":
                lines[at], lines[other] = lines[other], lines[at]
            case "splice":
                lines[at:at] = donor[self._random.randrange(len(donor)) :][: span.stop - at]
            case "cut":
                del lines[self._pick((slice(at), slice(at, None)))]
            case "indent":
                lines[at] = " " * self._random.randrange(8) + lines[at].lstrip()

    def _tokens(self, line):
        pattern = self._pick((_NUMBER, _NUMBER, _TOKEN, _WORD))
        found = list(pattern.finditer(line)) or list(_TOKEN.finditer(line))
        if not found:
            return line
        token = self._pick(found)
        before, after = line[: token.start()], line[token.end() :]
        if token.re is _NUMBER:
            return before + self._pick(NUMBERS) + after
        foreign = self._pick(pattern.findall(self._pick(self._pick(self._donors))) or WORDS)
        others = ("", f"{token[0]} {token[0]}", self._pick(found)[0], foreign, self._pick(NUMBERS), self._pick(WORDS))
        return self._pick((before.rstrip(), *(before + other + after for other in others)))

    def _json(self, value):
        places = list(_places(root := [value]))
        # A place is drawn by its key, or the few that matter would be lost among the many that are alike.
        kind = self._pick(sorted({_NUMBER.sub("", str(key)) for _, key in places}))
        holder, key = self._pick([place for place in places if _NUMBER.sub("", str(place[1])) == kind])
        old, (other, other_key) = holder[key], self._pick(places)
        match self._pick(("type", "type", "wrap", "copy", "text", "text", "drop", "rename")):
            case "wrap":
                holder[key] = self._pick(([old], [old, old], {"x": old}))
            case "copy":
                holder[key] = json.loads(json.dumps(other[other_key]))
            case "text" if isinstance(old, str | int | float):
                holder[key] = self._tokens(str(old))
            case "drop" if holder is not root:
                del holder[key]
            case "rename" if isinstance(holder, dict):
                holder[self._tokens(key)] = holder.pop(key)
            case _:
                holder[key] = self._pick(VALUES)
        return json.dumps(root[0], indent=1)
