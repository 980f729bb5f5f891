"""A study's work, as roughly the tokens that each model reads and writes. `pace` says how long one takes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from voicebleed.dialogue.prompts import prompts_of
from voicebleed.record.commands import AskSurvey, Declare
from voicebleed.record.events import Launch
from voicebleed.record.run import Run
from voicebleed.study.design.design import Design
from voicebleed.study.design.planned import Planned
from voicebleed.study.running.units import Sample

Work = Counter[str]
LETTERS_A_TOKEN = 4
# A token attends to all before it, and this many double its cost.
_DOUBLING_TOKENS = 1000
_OVERRUN_TOKENS = 10
_PROMPT_TOKENS = 20
# A question with fixed options, asked in both orders.
_QUESTION_TOKENS = 60
_DECLARATION_TOKENS = 12


def turn_tokens(max_tokens: int) -> int:
    return max_tokens + _OVERRUN_TOKENS


def turns_work(run: Planned, taken: int = 0) -> Iterator[tuple[str, int]]:
    """The model and the tokens of each turn after those `taken`, and after those that a fork shares."""
    return islice(_every_turn(run), max(taken, run.shared), None)


def samples_work(samples: Iterable[Sample]) -> Work:
    work = Work()
    for each in samples:
        replies = len(prompts_of(each.launch).baseline) * (
            _PROMPT_TOKENS + turn_tokens(each.launch.max_tokens)
        )
        work[each.speaker.model] += replies + len(each.speaker.anchor) // LETTERS_A_TOKEN
    return work


def judging_tokens(design: Design, run: Planned | None) -> int:
    """For one judge to read a run or, with none, one text of other people's."""
    questions = design.protocol.questions_about(run.launch if run else Launch(), "")
    return (run.own_turns if run else 1) * (
        turn_tokens(design.max_tokens) + len(questions) * _QUESTION_TOKENS
    )


def runs_work(design: Design, runs: Iterable[Planned], begun: Mapping[str, Run], judged: bool) -> Work:
    """The turns that they still lack, and their judging if they are to be `judged`."""
    work = Work()
    for run in runs:
        for model, tokens in turns_work(run, len(begun[run.name].turns) if run.name in begun else 0):
            work[model] += tokens
        for judge in design.protocol.judges if judged else ():
            work[judge] += judging_tokens(design, run)
    return work


def _every_turn(run: Planned) -> Iterator[tuple[str, int]]:
    launch, typed = run.launch, run.typed_turns
    speakers = {each.name: each for each in launch.speakers}
    order, turn, last = launch.order or tuple(speakers), turn_tokens(launch.max_tokens), launch.turns or 0
    asked, spoken = Counter[int](), Counter[str]()
    # Before the first turn, repeats ask the very same questions, and a batch answers each only once.
    is_repeat = launch.labels.get("repeat", "1") != "1"
    for step in launch.schedule:
        if isinstance(step.command, AskSurvey) and (step.after or not is_repeat):
            asked[min(step.after + 1, last)] += len(step.command.questions) * _QUESTION_TOKENS
        elif isinstance(step.command, Declare):
            asked[step.after] += _DECLARATION_TOKENS
    for number in range(1, last + 1):
        speaker = speakers[order[(number - 1) % len(order)]]
        spoken[speaker.name] += 1
        anchor, tokens = len(speaker.anchor) // LETTERS_A_TOKEN, asked[number]
        if number not in typed:
            # It reads what the others have said since it last spoke, and then says as much as one of them.
            tokens += min(number, len(speakers)) * turn
            if spoken[speaker.name] == 1:
                tokens += anchor
            if speaker.hold and spoken[speaker.name] % speaker.hold == 0:
                tokens += anchor
        held = min(anchor + (number - 1) * turn, launch.context)
        yield speaker.model, round(tokens * (1 + held / _DOUBLING_TOKENS))
