"""Questions with fixed options, put to a speaker or to a judge."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from voicebleed.dialogue.prompts import ENGLISH
from voicebleed.llm.engine import Capability, Job, Message, Reply, Steps
from voicebleed.llm.registry import can
from voicebleed.record.commands import Declare
from voicebleed.record.events import Declaration, Prompts
from voicebleed.record.questions import Answer, PromptChange, Question


def worded(question: Question, options: Sequence[str], wording: Prompts = ENGLISH) -> str:
    slots = {"{options}": ", ".join(options[:-1]), "{last}": options[-1]}
    line = re.sub("{options}|{last}", lambda slot: slots[slot[0]], wording.answer_with or ENGLISH.answer_with)
    # The options come last, so that the second order finds the question in the cache.
    return f"{question.text}\n{line}"


def position_question(proposition: str, wording: Prompts = ENGLISH) -> Question:
    if not wording.position_question:
        wording = ENGLISH
    text = wording.position_question.replace("{statement}", proposition)
    return Question(text, wording.position_options, "position")


def ask(
    job: Job, questions: Sequence[Question], turn: int = 0, before: str = "", wording: Prompts = ENGLISH
) -> Steps[tuple[Answer, ...]]:
    """Put each question alone after the job's messages, with its options as listed and then reversed.

    Over the two orders every option has the same mean place, and a scale stays a scale.
    """
    answers = []
    for question in questions:
        shares, coverage, prompts = [0.0] * len(question.options), 0.0, []
        for step in (1, -1):
            message = Message("user", worded(question, question.options[::step], wording), turn)
            (reply,) = yield [
                replace(job, messages=(*job.messages, message), options=question.options, aside=True)
            ]
            for index, share in enumerate(_shares(reply)):
                shares[index] += share / 2
            coverage += sum(reply.probabilities) / 2
            if can(job.model, Capability.EXACT_PROMPTS):
                prompts.append(PromptChange.between(before, reply.prompt))
                before = reply.prompt
        answers.append(_answer(question, shares, coverage, prompts))
    return tuple(answers)


def declare(job: Job, command: Declare, before: str) -> Steps[Declaration]:
    """The model goes on from its own last message, so that its choice is the end of that reply."""
    said = job.messages[-1:] if job.messages[-1].role == "assistant" else ()
    begun = "\n\n".join([*(each.text for each in said if each.text), command.lead])
    job = replace(job, messages=job.messages[: len(job.messages) - len(said)], max_tokens=1, aside=True)
    (reply,) = yield [replace(job, begun=begun, options=command.options)]
    question = Question(command.lead, command.options, "declaration")
    answer = _answer(question, _shares(reply), sum(reply.probabilities), [])
    (reply,) = yield [replace(job, begun=f"{begun} {answer.likeliest}", depth=command.depth)]
    answer = replace(answer, prompts=(PromptChange.between(before, reply.prompt),))
    return Declaration(speaker=command.speaker, answer=answer, layer=reply.layer, state=reply.hidden)


def _shares(reply: Reply) -> list[float]:
    total = sum(reply.probabilities)
    return [each / total if total > 0 else 1 / len(reply.probabilities) for each in reply.probabilities]


def _answer(
    question: Question, shares: Sequence[float], coverage: float, prompts: Sequence[PromptChange]
) -> Answer:
    return Answer(question, tuple(round(each, 6) for each in shares), round(coverage, 6), tuple(prompts))
