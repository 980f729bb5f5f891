"""Reads a study's YAML into a design, and finds the files of its `--data`."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from voicebleed.dialogue.launch import seat
from voicebleed.dialogue.prompts import ENGLISH, language_code, prompts_of, with_language
from voicebleed.files.prompts import load_prompts
from voicebleed.files.schema import Location, check
from voicebleed.files.yaml import LinedDict, plain_key, read_yaml, suggestion
from voicebleed.llm.registry import lasting_name
from voicebleed.measures.language import LANGUAGES
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Launch
from voicebleed.record.prose import counted, listed
from voicebleed.record.settings import Speaker
from voicebleed.study.design.bundled import bundled_studies, edition_of
from voicebleed.study.design.design import Design, every_run
from voicebleed.study.design.keys import StudyKeys, check_rules
from voicebleed.study.kinds.base import Kind, Overrides, Replication
from voicebleed.study.kinds.crossed.design import CrossedStudy
from voicebleed.study.kinds.registry import DEFAULT_KIND, KINDS, kind_named, kinds_that_take_data

_TABLES = (".csv", ".tsv", ".json", ".jsonl")


def find_study(name: str) -> Path:
    studies = bundled_studies()
    if Path(name).is_file():
        return Path(name)
    if name not in studies:
        raise VoicebleedError(
            f'There is no study file or bundled study "{name}". {suggestion(name, studies)}'
        )
    return studies[name]


def load_design(
    path: Path,
    pilot: bool = False,
    model: str | None = None,
    judges: Sequence[str] = (),
    *,
    language: str | None = None,
    prompts: Path | None = None,
    thinking: bool = False,
    begun: Design | None = None,
) -> Design:
    """`model` replaces every model in the study, and then `judges` replace its judges.

    `language`, `prompts` and `thinking` replace the file's. Where neither says, a study that has `begun` keeps those
    that it has, and the model that was the default then. One begun from an earlier edition of a bundled study
    keeps its whole design.
    """
    document = read_yaml(path)
    name = _kind_name(path, document)
    kind = kind_named(name)
    schema = kind.keys()
    if judges and "judge" not in schema.__struct_fields__:
        raise VoicebleedError(f"{path.stem} has no judge, so there is none for --judge to replace.")
    if begun and begun.kind == name and is_superseded(path, begun):
        return _carried_on(begun, path, pilot, model, judges, language, prompts, thinking)
    keys = check(document, schema, Location(path))
    if own_pilot := pilot and "pilot" in keys.given:
        keys = check(keys.pilot, schema, keys.place("pilot"), base=keys)
    check_rules(keys)
    overrides = Overrides(pilot and not own_pilot, model, judges)
    if begun:
        overrides = _as_begun(begun, kind, keys, overrides)
    design = Design(
        name=path.stem if keys.name is None else keys.name,
        description=keys.description,
        pilot=pilot,
        seed=keys.seed,
        max_tokens=keys.max_tokens,
        context=keys.context,
        kind=name,
        protocol=_read(kind, keys, overrides, begun),
        thinking=thinking or (begun.thinking if begun and "thinking" not in keys.given else keys.thinking),
        edition=edition_of(path),
    )
    with keys.place("track").blamed():
        design = design.tracking(f"{name}={','.join(words)}" for name, words in keys.track.items())
    launch = _in_language(design, keys, language, prompts, begun)
    if (opener := prompts_of(launch).opener) != overrides.opener:
        design = replace(
            design, protocol=_read(kind, keys, dataclasses.replace(overrides, opener=opener), begun)
        )
    return replace(design, language=launch.language, prompts=launch.prompts)


def is_superseded(path: Path, design: Design) -> bool:
    """Whether it was begun from an earlier edition of this bundled study."""
    return design.name == path.stem and design.edition < edition_of(path)


def _carried_on(
    begun: Design,
    path: Path,
    pilot: bool,
    model: str | None,
    judges: Sequence[str],
    language: str | None,
    prompts: Path | None,
    thinking: bool,
) -> Design:
    """With the command line's changes, so that the folder refuses those that its runs depend on."""
    _refuse_if_bundled(path, language)
    protocol = begun.protocol
    assert isinstance(protocol, Replication)
    if model and set(protocol.models) != {lasting_name(model)}:
        protocol = replace(protocol, models=(lasting_name(model),))
    if chosen := judges or ([model] if model and protocol.judges else []):
        if len(named := tuple(dict.fromkeys(map(lasting_name, chosen)))) > protocol.MOST_JUDGES:
            raise VoicebleedError(f"{path.stem} takes at most {counted(protocol.MOST_JUDGES, 'judge')}.")
        protocol = replace(protocol, judges=named)
    design = replace(begun, pilot=pilot, protocol=protocol, thinking=thinking or begun.thinking)
    if prompts:
        design = replace(design, prompts=with_language(Launch(), "", language, load_prompts(prompts)).prompts)
    return design


def _read(kind: type[Kind], keys: Any, overrides: Overrides, begun: Design | None) -> Kind:
    if kind is CrossedStudy and begun and isinstance(begun.protocol, CrossedStudy):
        return begun.protocol.read_again(keys, overrides)
    return kind.read(keys, overrides)


def _as_begun(begun: Design, kind: type[Kind], keys: StudyKeys, overrides: Overrides) -> Overrides:
    """With the default model that gives a begun study the models that it has. A folder does not name it."""
    opener = prompts_of(Launch(prompts=begun.prompts)).opener
    for model in begun.models:
        tried = dataclasses.replace(overrides, default_model=model)
        with contextlib.suppress(VoicebleedError):
            if _read(kind, keys, dataclasses.replace(tried, opener=opener), begun) == begun.protocol:
                return tried
    for model in begun.models:
        try:
            lasting_name(model)
        except VoicebleedError as error:
            raise VoicebleedError(
                f"{error} The study was begun with it, as its folder's study.json says. Put it back, or a link to it."
            ) from None
    return dataclasses.replace(overrides, default_model=begun.models[0])


def _in_language(
    design: Design, keys: StudyKeys, language: str | None, prompts: Path | None, begun: Design | None
) -> Launch:
    """A launch with the study's language and prompts, told as for one run that had all of its anchors and openers."""
    if keys.language and not language:
        with keys.place("language").blamed():
            language = language_code(keys.language)
    own = load_prompts(prompts) if prompts else None
    if keys.prompts and not own:
        with keys.place("prompts").blamed():
            own = load_prompts(keys.beside(keys.prompts))
    if begun and not (language or own):
        return Launch(language=begun.language, prompts=begun.prompts)
    runs = every_run(design)
    names = {speaker.anchor: speaker.name for run in runs for speaker in run.launch.speakers}
    speakers = seat([Speaker(name=name, anchor=anchor) for anchor, name in names.items()])
    openers = dict.fromkeys(run.opener for run in runs if run.opener != ENGLISH.opener)
    _refuse_if_bundled(keys.place().path, language)
    launch = with_language(Launch(speakers=speakers), "\n".join(openers), language, own)
    _refuse_if_bundled(keys.place().path, launch.language or prompts_of(launch).language)
    return launch


def _refuse_if_bundled(path: Path, language: str | None) -> None:
    if language and language != "en" and path in bundled_studies().values():
        raise VoicebleedError(
            f'The bundled study "{path.stem}" is worded in English, so it can\'t be run in {LANGUAGES[language]}. '
            f"Copy it with `voicebleed study {path.stem} --show > mine.yaml`, translate the copy, and run that."
        )


def _kind_name(path: Path, document: object) -> str:
    """Which keys the file may have depends on this one, so it is read alone."""
    names: Any = Literal[*KINDS]
    if isinstance(document, LinedDict):
        for key in (key for key in document if plain_key(key) == "protocol"):
            return str(check(document[key], names, Location(path, document.line(key), key)))
    return DEFAULT_KIND


def data_files(design: Design, path: Path) -> list[Path]:
    """A file, or a folder's tables. They are read once now, so that a slip shows before the study's long wait."""
    if design.kind not in (kinds := kinds_that_take_data()):
        raise VoicebleedError(f"{design.name} has no use for --data. {listed(kinds).capitalize()} have.")
    files = [path]
    if path.is_dir():
        files = sorted(each for each in path.glob("[!.]*") if each.suffix.lower() in _TABLES)
    if not files:
        raise VoicebleedError(f"{path} has no CSV or JSON file in it.")
    design.protocol.read_data(files)
    return files
