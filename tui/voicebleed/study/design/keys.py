"""The keys that every study file has, and the pieces from which a kind declares its own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, ClassVar, TypeVar, cast

from msgspec import Meta, defstruct, field
from msgspec.structs import FieldInfo, fields

from voicebleed.dialogue.launch import MAX_CONTEXT
from voicebleed.files.schema import Schema
from voicebleed.files.yaml import plain_key
from voicebleed.llm.registry import lasting_name
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.settings import Sampling

T = TypeVar("T")
K = TypeVar("K", bound="Keys")

Text = Annotated[str, Meta(min_length=1)]
Levels = Annotated[tuple[T, ...], Meta(min_length=1)]
"""A list, or one value alone."""

_TRACK = 'names and their words, each on a line under it like "informal: [du, dich, dir]"'


class Keys(Schema, kw_only=True):
    """A study file's mapping, or one that stands in for a part of it."""

    ALIASES: ClassVar[Mapping[str, str]] = {
        "models": "model",
        "openers": "opener",
        "samplings": "sampling",
        "schedules": "schedule",
        "master_seed": "seed",
        "judges": "judge",
    }
    GROUPS: ClassVar[tuple[str, ...]] = ("factors",)

    def beside(self, name: str) -> Path:
        return self.place().path.parent / name

    def model_named(self, key: str, name: str) -> str:
        """A file beside the study's, or else whatever --model takes."""
        try:
            return lasting_name(str(self.beside(name)) if self.beside(name).is_file() else name)
        except (VoicebleedError, OSError) as error:
            raise self.error(key, str(error)) from None

    def sampling_changes(self, level: object) -> dict[str, float]:
        if not isinstance(level, dict):
            raise self.error("sampling", 'a level of "sampling" is settings, as in {temperature: 1.2}.')
        changes = {plain_key(key): value for key, value in level.items()}
        with self.place("sampling").blamed():
            checked = Sampling().changed(changes)
        return {key: float(getattr(checked, key)) for key in changes}


class StudyKeys(Keys, kw_only=True):
    """`pilot` holds any of the file's keys, and is checked when it is used."""

    name: str | None = None
    description: str = ""
    seed: Annotated[int, Meta(ge=0, le=10**15)] = 0
    max_tokens: Annotated[int, Meta(ge=1, le=100_000)] = 60
    context: Annotated[int, Meta(ge=1, le=MAX_CONTEXT)] = 2048
    thinking: bool = False
    language: str = ""
    prompts: str = ""
    track: Annotated[dict[str, tuple[str, ...]], Meta(description=_TRACK)] = field(default_factory=dict)
    pilot: object = None
    protocol: object = None


def keys_from(own: Iterable[FieldInfo], base: type[K]) -> type[K]:
    """`base`, with some of another struct's fields as further keys."""
    specs = [(each.name, each.type, each.default) for each in own]
    return cast(type[K], defstruct(base.__name__, specs, bases=(base,), kw_only=True))


def wording(*slots: str, optional: Sequence[str] = (), needed: bool = True) -> Meta:
    """For text that a model will read, which must have a place for each of `slots`, such as {name}."""
    return Meta(min_length=int(needed), extra={"slots": slots, "optional": optional, "needed": needed})


def entries(least: int, first_key: str) -> Meta:
    """For a list of mappings that `first_key` tells apart."""
    description = f'a list of {least} or more, each starting like "- {first_key}: ..."'
    return Meta(min_length=least, description=description, extra={"first_key": first_key})


Wording = Annotated[str, wording()]


def check_rules(keys: Schema) -> None:
    """Those of `wording` and `entries`, which a type can't hold."""
    for declared in fields(keys):
        key, value = declared.name, getattr(keys, declared.name)
        for rule in (meta.extra or {} for meta in getattr(declared.type, "__metadata__", ())):
            if "slots" in rule and value:
                _check_slots(keys, key, value, **rule)
            elif "first_key" in rule:
                _check_entries(key, value, **rule)


def filled(wording: str, **slots: str) -> str:
    """Unlike `str.format`, it leaves any other braces as they were typed."""
    for slot, text in slots.items():
        wording = wording.replace(f"{{{slot}}}", text)
    return wording


def _check_slots(
    keys: Schema, key: str, text: str, slots: Sequence[str], optional: Sequence[str], needed: bool
) -> None:
    if not needed and text.casefold() in ("yes", "no", "true", "false", "on", "off", "none"):
        raise keys.error(
            key, f'a model would read "{text}" as typed. Give "{key}" its wording, or leave it out.'
        )
    for slot in slots:
        if f"{{{slot}}}" not in text:
            raise keys.error(key, f'"{key}" needs {{{slot}}} in it, where the {slot} goes.')
    if unknown := set(re.findall(r"\{(\w{1,20})\}", text)) - {*slots, *optional}:
        known = " or ".join(f"{{{slot}}}" for slot in (*slots, *optional)) or "nothing"
        raise keys.error(key, f'a model would read {{{min(unknown)}}} as typed: "{key}" fills in {known}.')


def _check_entries(key: str, listed: Sequence[Schema], first_key: str) -> None:
    seen = set()
    for entry in listed:
        check_rules(entry)
        if (name := getattr(entry, first_key)) in seen:
            raise entry.error(first_key, f'"{name[:60]}" is in "{key}" twice. Keep one.')
        seen.add(name)
