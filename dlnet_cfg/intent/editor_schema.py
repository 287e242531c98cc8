"""The JSON Schema of one file of an intent, as an editor sees it: parsed as YAML 1.2, and before any merge."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema

from dlnet_cfg.intent.rule_names import RULE_NAMES
from dlnet_cfg.intent.schema import Document

Json = dict[str, Any]

TITLE = Document.model_config["title"]

_NULL = {"type": "null"}
_QUOTED_NUMBER = {"type": "string", "pattern": r"^\+?[0-9]+$", "patternErrorMessage": "Write a whole number."}


def _in_any_case(words: list[str | bool]) -> Json:
    """A JSON Schema's patterns take no flags."""
    spelt = "|".join(dict.fromkeys(str(word).lower() for word in words))
    pattern = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", spelt)
    return {"type": "string", "pattern": f"^({pattern})$", "patternErrorMessage": f"Use {spelt.replace('|', ', ')}."}


def _alternatives(schema: Json) -> Iterator[Json]:
    if "anyOf" in schema:
        for each in schema["anyOf"]:
            yield from _alternatives(each)
    elif schema.get("type") == "array":
        yield schema | {"items": _value(schema["items"], may_be_null=False)}
    elif isinstance(schema.get("additionalProperties"), dict):
        yield schema | {"additionalProperties": _value(schema["additionalProperties"], may_be_null=True)}
    elif schema != _NULL:
        yield schema


def _value(schema: Json, *, may_be_null: bool) -> Json:
    """With the other spellings that the loader takes, and without defaults, which are in our own units."""
    bare = {key: value for key, value in schema.items() if key not in ("title", "description", "default")}
    given = list(_alternatives(bare))
    choices = [each for each in given if "enum" not in each]
    if any(each.get("type") == "integer" for each in given):
        choices.append(_QUOTED_NUMBER)
    if words := [word for each in given for word in each.get("enum", ())]:
        choices += [{"enum": words}] if words == list(RULE_NAMES) else [{"enum": words}, _in_any_case(words)]
    if may_be_null:
        choices.append(_NULL)
    help_text = {"description": schema["description"]} if "description" in schema else {}
    return help_text | {"anyOf": choices}


class _ForEditors(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> Json:
        """In most sections null removes what an included file said."""
        section = super().model_schema(schema)
        drops_nulls, required = schema["cls"].drops_nulls, section.get("required", ())
        for key, value in section["properties"].items():
            section["properties"][key] = _value(value, may_be_null=drops_nulls and key not in required)
        if schema["cls"] is not Document:
            # An editor would show a class's name and docstring above the key's own help.
            return {key: value for key, value in section.items() if key not in ("title", "description")}
        return section


def schema() -> Json:
    found = Document.model_json_schema(ref_template="#/definitions/{model}", schema_generator=_ForEditors)
    definitions = found.pop("$defs")
    # Another file may give the rest of a switch, so its role is asked for only of an intent that stands alone.
    whole = {"required": definitions["Switch"].pop("required")}
    switches = {"description": found["properties"]["switches"]["description"], "additionalProperties": whole}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **found,
        "type": ["object", "null"],
        "if": {"required": ["version"], "not": {"required": ["include"]}},
        "then": {"properties": {"switches": switches}},
        "definitions": definitions,
    }


def text() -> str:
    return json.dumps(schema(), indent=2) + "\n"
