"""A job's prompt, cut to fit the context."""

import bisect
from dataclasses import dataclass

from msgspec.structs import replace

from voicebleed.llm.engine import Job, Message, hard_limit
from voicebleed.llm.llama.model import Model
from voicebleed.llm.markers import THINK
from voicebleed.llm.utterance import REASONING_TOKENS
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.text import shared_start


@dataclass(frozen=True)
class Prompt:
    text: str
    tokens: list[int]
    first_kept: int | None = None


def context_needed(model: Model, job: Job) -> int:
    return len(render(model, job).tokens) + _reserve(model, job)


def fit(model: Model, job: Job, context: int) -> Prompt:
    """Drop the oldest turns if the reply might not fit, but never the anchor or the opener.

    Any trim makes the model read all that is left again, so it frees half of the room at once. Shifting the
    cache would be quicker, but the dropped turns would live on in it, where no researcher could see them.
    """
    room = context - _reserve(model, job)
    whole = render(model, job)
    if len(whole.tokens) <= room:
        return whole
    turns = sorted({message.turn for message in job.messages} - {0})
    fixed = len(render(model, job, max(turns, default=0) + 1).tokens)
    if fixed > room:
        raise VoicebleedError(
            f"The anchor and the opener take {fixed:,} tokens and a reply may take {context - room:,}, but the "
            f"context holds {context:,}. Shorten the anchor, lower --max-tokens or raise --context."
        )
    half = (fixed + room) // 2
    first = bisect.bisect_left(turns, True, key=lambda turn: len(render(model, job, turn).tokens) <= half)
    kept = render(model, job, turns[min(first, len(turns) - 1)])
    return kept if len(kept.tokens) <= room else render(model, job, turns[-1] + 1)


def lasting_start(model: Model, job: Job, prompt: Prompt) -> int:
    """How many of a prompt's tokens the next prompt is sure to start with, whatever is said meanwhile.

    After a turn comes the same history and more, which some templates write differently. After an aside, or one
    of a baseline's prompts, comes the same history with another last message or none.
    """
    if job.lane and not job.aside:
        futures = [(*job.messages, Message("assistant", "?"), Message("user", "?"))]
    else:
        history = job.messages[:-1]
        futures = [(*history, Message("user", "?"))]
        if history and history[-1].role == "user":
            futures.append(history)
    return min(
        shared_start(prompt.tokens[:-1], render(model, replace(job, messages=each), prompt.first_kept).tokens)
        for each in futures
    )


def past_reasoning(model: Model, prompt: Prompt, likeliest: int) -> Prompt | None:
    """The prompt with an empty reasoning block after it, if the likeliest next token would open one.

    Some models think though their template gives no sign of it, and their options would read as unlikely.
    """
    markers, vocabulary = model.template.markers or THINK, model.vocabulary
    piece = vocabulary.piece(likeliest).decode(errors="replace").strip()
    if not piece or not markers.opener.startswith(piece) or markers.is_closed(prompt.text):
        return None
    block = markers.opening + markers.closing
    return Prompt(prompt.text + block, prompt.tokens + vocabulary.marker_tokens(block), prompt.first_kept)


def render(model: Model, job: Job, first_kept: int | None = None) -> Prompt:
    shield = model.vocabulary.shield
    messages = [
        Message(message.role, shield(message.text))
        for message in job.messages
        if not 0 < message.turn < (first_kept or 0)
    ]
    if job.raw:
        text = " ".join(message.text for message in messages if message.text)
    else:
        text = model.template.render(
            shield(job.anchor), messages, job.thinking, bool(job.options or job.begun)
        )
    text += shield(job.begun)
    return Prompt(model.vocabulary.unshield(text), model.vocabulary.prompt_tokens(text), first_kept)


def _reserve(model: Model, job: Job) -> int:
    reasoner = not job.raw and model.template.may_reason(job.thinking)
    return hard_limit(job.max_tokens) + (REASONING_TOKENS if reasoner else 0)
