"""Jobs decoded together: each step feeds one batch with a token from every reply, and prompts in what is left."""

import itertools
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from voicebleed.llm.engine import Job, PartialReply, Progress, Reply
from voicebleed.llm.llama.context import Context
from voicebleed.llm.llama.options import OptionTree
from voicebleed.llm.llama.prompt import Prompt, fit, lasting_start, past_reasoning
from voicebleed.llm.llama.speaking import Speaking
from voicebleed.llm.utterance import Utterance
from voicebleed.record.events import Stop
from voicebleed.record.text import shared_start

_WORTH_SHARING = 16
_WIDEST_GAP = 2


@dataclass
class _Waiting:
    ticket: int
    job: Job
    prompt: Prompt
    # Where a recurrent model stops reading to take a checkpoint.
    lasting: int | None


@dataclass
class _Active(_Waiting):
    reused: int
    unread: list[int]
    speaking: Speaking
    options: OptionTree | None
    states: list[NDArray[np.float32]] = field(default_factory=list)

    @property
    def utterance(self) -> Utterance:
        return self.speaking.utterance

    @property
    def wants_state(self) -> bool:
        return self.job.hidden and self.utterance.spoken > 0


class Batcher:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._waiting: list[_Waiting] = []
        self._active: dict[int, _Active] = {}
        # Sequences at rest and the lane that each last served, the longest unused first.
        self._idle: dict[int, str | None] = dict.fromkeys(range(len(context.cached)))
        # How much of a sequence is left once asides are undone. That waits, so that one can build on another.
        self._before_asides: dict[int, int] = {}

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._active)

    def submit(self, ticket: int, job: Job) -> None:
        model = self.context.model
        prompt = fit(model, job, self.context.length)
        lasting = lasting_start(model, job, prompt) if model.recurrent else None
        self._waiting.append(_Waiting(ticket, job, prompt, lasting))

    def step(self) -> list[Reply]:
        # Sequences that are apart go in waves, reading and then speaking, so that those at work are neighbours.
        in_waves = self.context.apart
        if not (in_waves and any(each.utterance.tokens > 1 for each in self._active.values())):
            # Those whose cache is here go first, before a newcomer can take it.
            self._waiting.sort(
                key=lambda each: each.job.lane is None or each.job.lane not in self._idle.values()
            )
            self._waiting = [each for each in self._waiting if not self._admit(each)]
        for sequence, active in self._active.items():
            if active.job.depth and not active.unread:
                return [self._read_layer(sequence)]
        chosen = sorted(self._active.items(), key=lambda item: len(item[1].unread))
        room = most_each = self.context.batch_size
        if in_waves and (reading := self._reading_together()):
            chosen, most_each = [(each, self._active[each]) for each in reading], room // len(reading)
        if any(active.wants_state for _, active in chosen):
            # A pass that keeps hidden states has room for one token of each sequence, so longer feeds go first.
            chosen = [item for item in chosen if len(item[1].unread) > 1] or chosen
        feeds = []
        for sequence, active in chosen:
            if room:
                to_checkpoint = (active.lasting or 0) - len(self.context.cached[sequence])
                most = min(room, most_each, to_checkpoint if to_checkpoint > 0 else room)
                tokens, active.unread = active.unread[:most], active.unread[most:]
                feeds.append((sequence, tokens, not (active.unread or active.job.depth)))
                room -= len(tokens)
        fillers = self._gaps_between([sequence for sequence, _, _ in feeds])[:room] if in_waves else []
        feeds = sorted(feeds + [(sequence, [0], False) for sequence in fillers])
        self.context.keep_hidden_states(any(active.wants_state for _, active in chosen))
        replies = []
        for (sequence, _, wanted), place in zip(feeds, self.context.decode(feeds), strict=True):
            if sequence in self._active:
                self._checkpoint(sequence)
            if wanted and (stop := self._take(sequence, place)):
                replies.append(self._finish(sequence, stop))
        for sequence in fillers:
            self.context.truncate(sequence, len(self.context.cached[sequence]) - 1)
        return replies

    def glimpse(self) -> Progress | PartialReply:
        """How the oldest job stands."""
        active = next(iter(self._active.values()))
        if active.utterance.tokens:
            return PartialReply(active.utterance.shown.lstrip(), active.utterance.tokens)
        to_read = len(active.prompt.tokens) - active.reused
        return Progress(f"reading {to_read:,} tokens", 1 - len(active.unread) / to_read)

    def _reading_together(self) -> range:
        """The oldest job that has yet to speak, and its neighbours with as much left to read.

        llama.cpp puts such feeds in one pass. A short question costs a CPU much less that way than alone.
        """
        left = {
            each: len(active.unread) for each, active in self._active.items() if not active.utterance.tokens
        }
        if not left:
            return range(0)
        first = last = oldest = next(iter(left))
        while left.get(first - 1) == left[oldest]:
            first -= 1
        while left.get(last + 1) == left[oldest]:
            last += 1
        return range(first, last + 1)

    def _gaps_between(self, speaking: list[int]) -> list[int]:
        """Sequences at rest that part those at work. A token to throw away costs less than a second pass."""
        context = self.context
        gaps = (range(one + 1, other) for one, other in itertools.pairwise(sorted(speaking)))
        return [
            sequence
            for gap in gaps
            if len(gap) <= _WIDEST_GAP
            and not context.model.recurrent
            and all(each in self._idle and len(context.cached[each]) < context.length for each in gap)
            for sequence in gap
        ]

    def _admit(self, waiting: _Waiting) -> bool:
        if not self._idle:
            return False
        context, job, tokens = self.context, waiting.job, waiting.prompt.tokens
        sequence = min(
            self._idle, key=lambda each: (self._idle[each] != job.lane, self._idle[each] is not None)
        )
        if not job.aside and sequence in self._before_asides:
            context.truncate(sequence, self._before_asides.pop(sequence))
        # The last token is always read, since that is what gives logits.
        known = tokens[:-1]
        kept = context.reusable(sequence, known)
        best, donor = max((context.reusable(each, known), each) for each in range(len(context.cached)))
        if self._coming(known) > best + _WORTH_SHARING:
            return False
        if best > kept + _WORTH_SHARING:
            context.share(donor, sequence, best)
            kept = best
        context.truncate(sequence, kept)
        kept = len(context.cached[sequence])
        del self._idle[sequence]
        if job.aside:
            self._before_asides[sequence] = min(kept, self._before_asides.get(sequence, kept))
        self._active[sequence] = _Active(
            waiting.ticket,
            job,
            waiting.prompt,
            waiting.lasting,
            kept,
            (known if job.depth else tokens)[kept:],
            Speaking(context, job, waiting.prompt),
            OptionTree(context.model.vocabulary, waiting.prompt.text, job.options) if job.options else None,
        )
        self._checkpoint(sequence)
        return True

    def _coming(self, tokens: list[int]) -> int:
        """The most of these tokens that a job at work has yet to read, and could then share."""
        most = 0
        for sequence, active in self._active.items():
            shared = shared_start(active.prompt.tokens, tokens)
            if active.lasting is None:
                most = max(most, shared)
            elif len(self.context.cached[sequence]) < active.lasting <= shared:
                most = max(most, active.lasting)
        return most

    def _checkpoint(self, sequence: int) -> None:
        """Take one where the next prompt will branch off, where asides began, and where options branch off."""
        active = self._active[sequence]
        if active.lasting is None:
            return
        places = {active.lasting, self._before_asides.get(sequence, 0)}
        if active.options:
            places.add(len(active.prompt.tokens))
        if len(self.context.cached[sequence]) in places:
            self.context.checkpoint(sequence, places)

    def _take(self, sequence: int, place: int) -> Stop | None:
        active, context = self._active[sequence], self.context
        if active.wants_state:
            active.states.append(context.hidden_state(place))
        if not active.options:
            active.unread, stop = active.speaking.next(place)
            if active.utterance.reasoning and not active.utterance.speech.strip():
                active.states.clear()
            return stop
        logits, model = context.logits(place), context.model
        at_start = not (active.options.path or active.job.raw or active.job.begun)
        if at_start and (prompt := past_reasoning(model, active.prompt, int(logits.argmax()))):
            active.prompt, active.unread = prompt, prompt.tokens[len(active.prompt.tokens) :]
            active.options = OptionTree(model.vocabulary, prompt.text, active.job.options)
            return None
        active.options.read(logits)
        if active.options.done:
            return "end"
        tokens = [*active.prompt.tokens, *active.options.path]
        context.truncate(sequence, shared_start(context.cached[sequence], tokens[:-1]))
        active.unread = tokens[len(context.cached[sequence]) :]
        return None

    def _read_layer(self, sequence: int) -> Reply:
        active, context = self._active[sequence], self.context
        # llama.cpp's count of layers includes the output layer.
        layer = max(1, int(active.job.depth * (context.model.layers - 1) + 1e-9))
        context.keep_hidden_states(False)
        output = context.layer_output(sequence, active.prompt.tokens[-1], layer)
        # Scaled as the next layer's norm would, since some models' outputs overflow 16 bits.
        active.states.append(output / max(float(np.sqrt(np.mean(np.square(output, dtype=float)))), 1e-12))
        return replace(self._finish(sequence, "end"), layer=layer)

    def _finish(self, sequence: int, stop: Stop) -> Reply:
        active = self._active.pop(sequence)
        active.speaking.close()
        self._idle[sequence] = active.job.lane
        return Reply(
            ticket=active.ticket,
            text=active.utterance.speech.strip(),
            reasoning=active.utterance.reasoning,
            tokens=active.utterance.tokens,
            stop=stop,
            prompt=active.prompt.text,
            prompt_tokens=len(active.prompt.tokens),
            read_tokens=len(active.prompt.tokens) - active.reused,
            first_kept=active.prompt.first_kept,
            probabilities=tuple(active.options.probabilities) if active.options else (),
            hidden=np.mean(active.states, axis=0).astype("<f2").tobytes() if active.states else b"",
        )
