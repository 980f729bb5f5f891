"""A study's design, and the runs that it plans."""

import dataclasses
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from voicebleed.measures.lexical.word_list import WordList, parse_word_lists
from voicebleed.record.events import Launch, Prompts
from voicebleed.record.prose import listed
from voicebleed.study.design.planned import Plan, Planned
from voicebleed.study.kinds.base import Kind


class Design(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What every study has. `protocol` holds the rest: the settings of the kind that `kind` names.

    `language` and `prompts` are those of every run's launch. `track` has a NAME=WORD,WORD for each tracked list.
    `thinking` is that of every speaker whose persona does not ask for it. `edition` is a bundled study's.
    """

    name: str
    description: str
    pilot: bool
    seed: int
    max_tokens: int
    context: int
    kind: str
    protocol: Kind
    language: str | None = None
    prompts: Prompts | None = None
    track: tuple[str, ...] = ()
    thinking: bool | None = None
    edition: int = 1

    @property
    def models(self) -> list[str]:
        speaking = (speaker.model for each in every_run(self) for speaker in each.launch.speakers)
        return list(dict.fromkeys([*speaking, *self.protocol.judges]))

    @property
    def english_note(self) -> str:
        """For a study in another language: what its models still read in English, if anything."""
        english = self.protocol.english_wording(self.prompts or Prompts())
        if self.prompts is None:
            english.insert(0, "any baseline prompts and guard questions")
        return f"The models read some wording in English: {listed(english)}." if english else ""

    @property
    def word_lists(self) -> tuple[WordList, ...]:
        return parse_word_lists(self.track)

    def tracking(self, track: Iterable[str]) -> "Design":
        """With these lists too. Each replaces any of the same name."""
        lists = {each.name: str(each) for each in (*self.word_lists, *parse_word_lists(track))}
        return replace(self, track=tuple(map(str, parse_word_lists(lists.values()))))


def every_run(design: Design) -> list[Planned]:
    shared = Launch(
        seed=design.seed,
        max_tokens=design.max_tokens,
        context=design.context,
        labels={"study": design.name},
        language=design.language,
        prompts=design.prompts,
    )
    design.protocol.lay_out(laid_out := Plan(shared))
    return [_with_thinking(each, design.thinking) for each in laid_out.runs]


def _with_thinking(run: Planned, thinking: bool | None) -> Planned:
    speakers = tuple(replace(each, thinking=each.thinking or thinking) for each in run.launch.speakers)
    return dataclasses.replace(run, launch=replace(run.launch, speakers=speakers))
