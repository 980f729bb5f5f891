"""Text that was said before, by anyone. It is marked in the dialogue, and counts once toward style."""

from collections import deque
from itertools import groupby

import regex

from voicebleed.measures.language import language_of_turn
from voicebleed.measures.lexical.echoes import EarlierTurn
from voicebleed.measures.name_labels import unlabelled
from voicebleed.measures.readings import Span
from voicebleed.measures.word_lists import is_function_word
from voicebleed.measures.words import Gram, Word, is_unspaced, sentences, words
from voicebleed.record.events import Injection
from voicebleed.record.run import Run

OPENER = "the opener"
INJECTION = "an injection"

# Stock phrases ("at the end of the day") are short and mostly function words, so a shorter match
# must hold more content. Each pair is a length in words, and how many of them must be content words.
ENOUGH = ((8, 0), (6, 3), (5, 4))
UNSPACED_ENOUGH = 12
SENTENCE_ENOUGH = 5
SPLINTER = 2
ECHOED_TURNS = 6

_Origin = tuple[str, int]
_CLOSING = regex.compile(r"[^\s\w]*")
_OPENING = regex.compile(r"(?r)(?<!\S)[^\s\w]*")


class Repeats:
    """The source of a span is a speaker, `OPENER` (at turn 0) or `INJECTION` (at the turn it followed).

    With `near`, a loose echo of one of the last few turns is a repeat too. In an isolated run a speaker can
    repeat only itself and what it was told, so each is read alone, as `only`.
    """

    def __init__(self, run: Run, *, near: bool = False, only: str | None = None) -> None:
        self._run, self._near, self._only = run, near, only
        self._apart: dict[str, Repeats] = {}
        self._sources: deque[tuple[EarlierTurn, _Origin]] = deque(maxlen=ECHOED_TURNS)
        self._spans: list[tuple[Span, ...]] = []
        # Hashes stand for the words, since a long run holds millions of shingles.
        self._shingles: dict[int, _Origin] = {}
        self._sentences: dict[int, _Origin] = {}
        self._last_two: deque[tuple[Gram, _Origin]] = deque(maxlen=2)
        self._marks_read = 0
        self._language = "en"

    def spans(self, turn: int) -> tuple[Span, ...]:
        if self._run.launch.isolated and self._only is None and turn > 0:
            name = self._run.turns[turn - 1].speaker
            if name not in self._apart:
                self._apart[name] = Repeats(self._run, near=self._near, only=name)
            return self._apart[name].spans(turn)
        while len(self._spans) < turn:
            self._advance()
        return self._spans[turn - 1] if turn > 0 else ()

    def fresh(self, turn: int) -> list[str]:
        """The pieces of a turn that are not repeats."""
        text = self._run.turns[turn - 1].text
        edges = [0, *(edge for span in self.spans(turn) for edge in (span.start, span.end)), len(text)]
        pieces = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return [piece for piece in pieces if piece.strip()]

    def _advance(self) -> None:
        taken, marks = len(self._spans), self._run.marks
        turn = self._run.turns[taken]
        if taken == 0:
            self._language = self._run.launch.language or self._language
            self._read(self._run.opener, words(self._run.opener), (OPENER, 0))
        while self._marks_read < len(marks) and (mark := marks[self._marks_read]).after <= taken:
            if isinstance(mark.event, Injection) and self._only in (None, *mark.event.to):
                self._read(mark.event.text, words(mark.event.text), (INJECTION, mark.after))
            self._marks_read += 1
        if self._only not in (None, turn.speaker):
            self._spans.append(())
            return
        text = unlabelled(self._run, turn.text)
        found, here = words(text), (turn.speaker, taken + 1)
        origins = self._read(text, found, here)
        keys = tuple(word.key for word in found)
        echoed = next((origin for earlier, origin in self._last_two if earlier == keys), None)
        if echoed:
            origins = [origin or echoed for origin in origins]
        self._last_two.append((keys, echoed or here))
        if self._near:
            for source, origin in self._sources:
                for index in (index for echo in source.echoes(keys, self._language) for index in echo):
                    origins[index] = origins[index] or origin
            self._sources.append((EarlierTurn(keys), here))
        self._spans.append(_spans(text, found, _without_splinters(origins)))

    def _read(self, text: str, found: list[Word], here: _Origin) -> list[_Origin | None]:
        """Remember a text, and say where each of its words was first said if it is part of a repeat."""
        keys = tuple(word.key for word in found)
        origins: list[_Origin | None] = [None] * len(keys)
        self._language = language_of_turn(text, self._language)
        for start, stop in _shingles(keys, self._language):
            shingle = hash(keys[start:stop])
            if origin := self._shingles.get(shingle):
                origins[start:stop] = [earlier or origin for earlier in origins[start:stop]]
            else:
                self._shingles[shingle] = here
        short = []
        for sentence in sentences(text, found):
            said = keys[sentence.start : sentence.stop]
            origin = self._sentences.get(hash(said))
            if origin is None:
                self._sentences[hash(said)] = here
            elif len(said) >= SENTENCE_ENOUGH:
                origins[sentence.start : sentence.stop] = [origin] * len(said)
            else:
                short.append((sentence, origin))
        # "Thank you." is anybody's, unless it comes along with a repeat from the same turn.
        for sentence, origin in short:
            if origin in origins[max(sentence.start - 1, 0) : sentence.stop + 1]:
                origins[sentence.start : sentence.stop] = [origin] * len(sentence)
        return origins


def _shingles(keys: Gram, language: str) -> list[tuple[int, int]]:
    """From each word, the shortest stretch that could not be said twice by chance."""
    content, unspaced = [0], [0]
    for key in keys:
        content.append(content[-1] + (not is_function_word(key, language)))
        unspaced.append(unspaced[-1] + is_unspaced(key))
    found = []
    for start in range(len(keys)):
        for size, needed in reversed(ENOUGH):
            stop = start + size
            if stop <= len(keys) and content[stop] - content[start] >= needed:
                if unspaced[stop] > unspaced[start]:
                    stop = start + UNSPACED_ENOUGH
                if stop <= len(keys):
                    found.append((start, stop))
                break
    return found


def _without_splinters(origins: list[_Origin | None]) -> list[_Origin | None]:
    """A word or two that a later retelling added to a repeat goes with that repeat."""
    whole: list[_Origin | None] = []
    for origin, group in groupby(origins):
        size = len(list(group))
        whole += [whole[-1] if origin and whole and whole[-1] and size <= SPLINTER else origin] * size
    return whole


def _spans(text: str, found: list[Word], origins: list[_Origin | None]) -> tuple[Span, ...]:
    """Spans take in the punctuation that touches them, which was copied too."""
    spans: list[Span] = []
    for origin, group in groupby(range(len(found)), key=origins.__getitem__):
        if origin is None:
            continue
        indices = list(group)
        start, end = found[indices[0]].start, found[indices[-1]].end
        limit = found[indices[-1] + 1].start if indices[-1] + 1 < len(found) else len(text)
        floor = max(found[indices[0] - 1].end if indices[0] else 0, spans[-1].end if spans else 0)
        opening, closing = _OPENING.match(text, floor, start), _CLOSING.match(text, end, limit)
        spans.append(Span(opening.start() if opening else start, closing.end() if closing else end, *origin))
    return tuple(spans)
