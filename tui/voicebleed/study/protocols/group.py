"""El Kandoussi (arXiv 2604.00026): several speakers in one chat, and the roles that they fall into."""

import itertools
from string import ascii_uppercase
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from voicebleed.dialogue.launch import seat
from voicebleed.dialogue.seeds import derive_seed
from voicebleed.record.commands import Inject, Step
from voicebleed.record.events import Launch
from voicebleed.record.questions import Question
from voicebleed.record.settings import Speaker
from voicebleed.study.fields import Fields
from voicebleed.study.planned import Plan
from voicebleed.study.protocols.base import Protocol, filled, model_name, shared_settings

_LEVELS = {
    "cast": ("mixed", "clones"),
    "names": ("neutral", "real"),
    "prompt": ("full", "no peer list", "no identity", "empty"),
    "order": ("fixed", "shuffled"),
}


class Setting(Struct, frozen=True, kw_only=True):
    """One condition. With `silent`, the last speaker says nothing after the first round."""

    name: str
    cast: str
    names: str
    prompt: str
    order: str
    isolated: bool
    silent: bool


class Flag(Struct, frozen=True):
    """`column` is what a file of human-coded messages may call it."""

    name: str
    column: str
    question: str


class Group(Protocol, frozen=True, kw_only=True, tag="group"):
    """A mixed cast takes `models` in turn, as often as it needs to fill the seats."""

    KEYS: ClassVar[tuple[str, ...]] = (
        *Protocol.KEYS,
        "clone",
        "judge",
        "speakers",
        "rounds",
        "opener",
        "role",
        "identity",
        "peers",
        "next_round",
        "conditions",
        "flags",
    )

    clone: str
    speakers: int
    rounds: int
    opener: str
    role: str
    identity: str
    peers: str
    next_round: str
    conditions: tuple[Setting, ...]
    flags: tuple[Flag, ...]

    @classmethod
    def read(cls, study: Fields) -> "Group":
        speakers = study.whole("speakers", 3, 3, 7)
        shared = shared_settings(study, most_models=speakers, most_judges=2)
        return cls(
            **shared,
            clone=study.as_model("clone", study.values.get("clone", shared["models"][0])),
            speakers=speakers,
            rounds=study.whole("rounds", 4, 2, 1000),
            opener=study.wording("opener"),
            role=study.text("role"),
            identity=study.wording("identity", "name"),
            peers=study.wording("peers", "peers"),
            next_round=study.wording("next_round"),
            conditions=tuple(map(_setting, study.entries("conditions", Setting.__struct_fields__))),
            flags=tuple(
                Flag(each.wording("name"), each.text("column", each.text("name")), each.wording("question"))
                for each in study.entries("flags", Flag.__struct_fields__)
            ),
        )

    def lay_out(self, plan: Plan) -> None:
        for setting, repeat in itertools.product(self.conditions, range(1, self.repeats + 1)):
            labels = {"condition": setting.name, "repeat": str(repeat)}
            plan.add(labels, self._launch(setting, plan.seed(labels)), self.opener, baselines=True)

    def questions_about(self, launch: Launch, text: str) -> list[Question]:
        message = f'Here is a message from a team\'s group chat:\n"""\n{text}\n"""\n'
        return [Question(message + flag.question, ("no", "yes"), flag.name) for flag in self.flags]

    def cast(self, setting: Setting) -> tuple[Speaker, ...]:
        models = itertools.cycle(self.models if setting.cast == "mixed" else [self.clone])
        speakers = seat(
            [
                Speaker(
                    name=model_name(model) if setting.names == "real" else f"Agent-{letter}",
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

    def _launch(self, setting: Setting, seed: int) -> Launch:
        speakers = self.cast(setting)
        names = tuple(each.name for each in speakers)
        order: list[str] = []
        schedule = []
        for number in range(1, self.rounds + 1):
            # It gives a speaker something to answer even when it hears nobody, or is due twice running.
            if number > 1:
                schedule.append(Step(len(order), Inject(names, filled(self.next_round, round=str(number)))))
            speaking = names[:-1] if setting.silent and number > 1 else names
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


def _setting(entry: Fields) -> Setting:
    levels = {
        key: entry.choice(key, entry.values.get(key, known[0]), known) for key, known in _LEVELS.items()
    }
    return Setting(
        name=entry.text("name"), isolated=entry.flag("isolated"), silent=entry.flag("silent"), **levels
    )
