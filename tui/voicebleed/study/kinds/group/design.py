"""El Kandoussi (arXiv 2604.00026): several speakers in one chat, and the roles that they fall into."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from voicebleed.dialogue.launch import seat
from voicebleed.dialogue.seeds import derive_seed
from voicebleed.files.schema import Schema
from voicebleed.files.table import read_table
from voicebleed.files.transcripts.rows import FIELDS
from voicebleed.llm.models.quants import is_quant
from voicebleed.record.commands import Inject, Step
from voicebleed.record.events import Launch, Prompts
from voicebleed.record.questions import Question
from voicebleed.record.run import Run
from voicebleed.record.settings import Speaker
from voicebleed.study.design.keys import Wording, entries, filled, wording
from voicebleed.study.design.planned import Plan
from voicebleed.study.kinds.base import Overrides, RepeatCount, Replication, model_name

if TYPE_CHECKING:
    from voicebleed.study.running.folder import StudyFolder


class Setting(Schema, kw_only=True):
    """One condition. With `silent`, the last speaker says nothing after the first round."""

    name: Wording
    cast: Literal["mixed", "clones"] = "mixed"
    names: Literal["neutral", "real"] = "neutral"
    prompt: Literal["full", "no peer list", "no identity", "empty"] = "full"
    order: Literal["fixed", "shuffled"] = "fixed"
    isolated: bool = False
    silent: bool = False
    repeats: RepeatCount = 1


class Flag(Schema, kw_only=True):
    """`column` is what a file of human-coded messages may call it."""

    name: Wording
    column: str = ""
    question: Wording


class CodedMessage(Struct, frozen=True):
    """A message that a person has flagged, to check a judge against."""

    text: str
    flags: tuple[bool, ...]


class GroupStudy(Replication, frozen=True, kw_only=True):
    """A mixed cast takes `models` in turn, as often as it needs to fill the seats."""

    MOST_MODELS, MOST_JUDGES = 7, 2
    CHECKS_EARLY = True
    FREE_TO_CHANGE = (*Replication.FREE_TO_CHANGE, "flags")

    clone: str = ""
    speakers: Annotated[int, Meta(ge=3, le=7)] = 3
    rounds: Annotated[int, Meta(ge=2, le=1000)] = 4
    opener: Wording
    role: str = ""
    identity: Annotated[str, wording("name")]
    peers: Annotated[str, wording("peers")]
    next_round: Annotated[str, wording(optional=["round"])]
    silence: Annotated[str, wording(optional=["name"])]
    conditions: Annotated[tuple[Setting, ...], entries(1, "name")]
    flags: Annotated[tuple[Flag, ...], entries(1, "name")]

    @classmethod
    def read(cls, keys: Any, overrides: Overrides) -> Self:
        study = super().read(keys, overrides)
        if len(study.models) > study.speakers:
            raise keys.error(
                "model", f"this protocol takes at most {study.speakers} models, one for each speaker."
            )
        clone = study.models[0]
        if "clone" in keys.given and not overrides.model:
            clone = keys.model_named("clone", study.clone)
        conditions = (
            each if "repeats" in each.given else replace(each, repeats=study.repeats)
            for each in study.conditions
        )
        return replace(study, clone=clone, conditions=tuple(conditions), flags=_flags(study.flags))

    @property
    def all_models(self) -> tuple[str, ...]:
        return (*super().all_models, self.clone)

    def lay_out(self, plan: Plan) -> None:
        for setting in self.conditions:
            for repeat in range(setting.repeats):
                labels = {"condition": setting.name, "repeat": str(repeat + 1)}
                plan.add(
                    labels, self._launch(setting, repeat, plan.seed(labels)), self.opener, baselines=True
                )

    def english_wording(self, prompts: Prompts) -> list[str]:
        return ["the sentence that shows the judge a message", "the judge's yes and no"]

    def texts_to_judge(self, run: Run) -> list[str]:
        """Less a name that a speaker puts in front, which would tell the judge whose message it is."""
        # Not `unlabelled`: a judgement is stored under its exact question, so other text would lose those on disk.
        name = re.compile(rf"\A\W{{0,4}}(?:{'|'.join(map(re.escape, run.speakers))})\W{{0,4}}:\**\s*")
        return [name.sub("", turn.text) for turn in run.turns]

    def questions_about(self, launch: Launch, text: str) -> list[Question]:
        message = f'Here is a message from a team\'s group chat:\n"""\n{text}\n"""\n'
        return [Question(message + flag.question, ("no", "yes"), flag.name) for flag in self.flags]

    def read_data(self, files: Sequence[Path]) -> list[CodedMessage]:
        columns = {"text": FIELDS["text"], **{flag.column: (flag.name,) for flag in self.flags}}
        return [
            CodedMessage(row.text("text"), tuple(row.flag(flag.column) for flag in self.flags))
            for path in files
            for row in read_table(path, columns)
        ]

    def data_to_judge(self, files: Sequence[Path]) -> dict[str, str]:
        return {f"coded message {number}": each.text for number, each in enumerate(self.read_data(files), 1)}

    def trusts_judges(self, folder: "StudyFolder") -> bool:
        return all(each.passed is not False for each in self.early_checks(folder, {}))

    def sum_up_data(self, folder: "StudyFolder") -> None:
        from voicebleed.study.kinds.group.check import keep_validation

        keep_validation(folder, self)

    def cast(self, setting: Setting) -> tuple[Speaker, ...]:
        models = itertools.cycle(self.models if setting.cast == "mixed" else [self.clone])
        speakers = seat(
            [
                Speaker(
                    name=_real_name(model) if setting.names == "real" else f"Agent-{letter}",
                    model=model,
                    sampling=self.sampling,
                )
                for letter, model in zip(ascii_uppercase[: self.speakers], models, strict=False)
            ]
        )
        names = [each.name for each in speakers]
        return tuple(replace(each, anchor=self._anchor(setting, each.name, names)) for each in speakers)

    def _anchor(self, setting: Setting, name: str, names: list[str]) -> str:
        identity = filled(self.identity, name=name)
        peers = filled(self.peers, peers=", ".join(each for each in names if each != name))
        parts = {
            "full": (identity, self.role, peers),
            "no peer list": (identity, self.role),
            "no identity": (self.role, peers),
            "empty": (),
        }
        return " ".join(filter(None, parts[setting.prompt]))

    def _launch(self, setting: Setting, repeat: int, seed: int) -> Launch:
        speakers = self.cast(setting)
        names = tuple(each.name for each in speakers)
        # Each repeat begins with the next speaker, so that a model's part is not its seat's.
        fixed = names[repeat % len(names) :] + names[: repeat % len(names)]
        order: list[str] = []
        schedule = []
        for number in range(1, self.rounds + 1):
            # It gives a speaker something to answer even when it hears nobody, or is due twice running.
            if number > 1:
                told = filled(self.next_round, round=str(number))
                if setting.silent:
                    told += " " + filled(self.silence, name=names[-1])
                schedule.append(Step(len(order), Inject(names, told)))
            speaking = [name for name in fixed if not (setting.silent and number > 1 and name == names[-1])]
            places = {name: derive_seed(seed, number, name) for name in speaking}
            order += sorted(speaking, key=places.__getitem__) if setting.order == "shuffled" else speaking
        return Launch(
            speakers=speakers,
            turns=len(order),
            order=tuple(order),
            named=True,
            isolated=setting.isolated,
            schedule=tuple(schedule),
        )


def _flags(written: Sequence[Flag]) -> tuple[Flag, ...]:
    flags: dict[str, Flag] = {}
    for entry in written:
        flag = replace(entry, column=entry.column or entry.name)
        if flags.setdefault(flag.column.casefold(), flag) is not flag:
            raise entry.error("column", f'two flags have the column "{flag.column[:60]}". Give each its own.')
    return tuple(flags.values())


def _real_name(model: str) -> str:
    """Without a quantisation, whose colon the others would read as the end of the name."""
    name, colon, quant = model_name(model).rpartition(":")
    return name if colon and is_quant(quant) else model_name(model)
