"""The voices that each speaker has had, and which of them can be told apart."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from voicebleed.measures.name_labels import unlabelled
from voicebleed.measures.readings import Encoder
from voicebleed.measures.style.axis import Axis, Mixture, is_enough
from voicebleed.measures.style.displacement import Displacement
from voicebleed.measures.style.features import Features
from voicebleed.measures.style.pull import RECENT
from voicebleed.measures.style.samples import Passage, Samples, said_once
from voicebleed.measures.style.speech import CountedTurns
from voicebleed.record.run import Run, Segment

# First turns stand in for a missing baseline in these steps, so that the axis is seldom fitted again.
_FIRST_TURNS = (3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64)
_AMPLE_TURNS, _AMPLE_WORDS = 8, 400
# Each voice in a mixture blurs the others, so a speaker has its first and at most this many later ones.
_LATER_VOICES = 3


@dataclass(frozen=True, eq=False)
class Voice:
    """A baseline. `through` is the last turn used up as one, or 0 where it was taken apart from the run."""

    passages: list[Passage]
    samples: Samples
    through: int = 0

    @cached_property
    def enough(self) -> bool:
        return is_enough(self.samples)

    @cached_property
    def displacement(self) -> Displacement:
        return Displacement(self.samples, RECENT)


@dataclass(frozen=True)
class Held:
    """A voice as one speaker had it from `first_turn` on. It is None while its baseline is still to come."""

    speaker: str
    anchor: str
    first_turn: int
    voice: Voice | None
    partial: bool = False

    @property
    def known(self) -> bool:
        return self.voice is not None and self.voice.enough

    @property
    def name(self) -> str:
        return self.speaker if self.first_turn == 1 else f"{self.speaker} from turn {self.first_turn}"


@dataclass(frozen=True, eq=False)
class Repertoire:
    """The voices of one speaker or two that can be told apart, oldest first, and which of them each `Held` is.

    A voice that can't be told from those before it has no `index`, unless it plainly is one of them.
    """

    voices: dict[str, Voice]
    index: dict[Held, int]
    mixture: Mixture | None

    def of(self, speaker: str) -> set[int]:
        return {index for held, index in self.index.items() if held.speaker == speaker}

    def axis_from(self, speaker: str) -> Axis | None:
        """From a speaker's own voices, old and new, to those that only its partner has had."""
        own = self.of(speaker)
        far = set(range(len(self.voices))) - own
        return self.mixture.axis(frozenset(far)) if self.mixture and own and far else None


def _voice_of(texts: tuple[str, ...], features: Features, style: Encoder | None = None) -> Voice:
    passages = said_once(texts, near=True)
    return Voice(passages, Samples.of(passages, features, style))


# The runs of a study share their baselines.
_surface_voice_of = lru_cache(maxsize=32)(_voice_of)


class Baselines:
    """A branch that was forked before a baseline was in takes it from its `parent`."""

    def __init__(self, run: Run, speech: CountedTurns, parent: Run | None = None) -> None:
        self._run, self._speech, self._parent = run, speech, parent
        self._of_texts = lru_cache(maxsize=256)(self._read_texts)
        self._of_turns = lru_cache(maxsize=512)(self._read_turns)
        self._mixture = lru_cache(maxsize=256)(self._mix)
        self.repertoire = lru_cache(maxsize=256)(self._tell_apart)

    def held(self, name: str, segment: Segment, turn: int) -> tuple[Held, ...]:
        """A speaker's voices up to a segment, oldest first. `turn` is the last that may stand in for one."""
        changes = self._run.changes_to(name, segment)
        found = []
        for first_turn, speaker in [changes[0], *changes[1:][-_LATER_VOICES:]]:
            baseline = self._run.baseline(speaker)
            if self._parent and (baseline is None or baseline.partial):
                baseline = self._parent.baseline(speaker) or baseline
            voice = self._of_texts(baseline.samples) if baseline else None
            if voice is None and first_turn == 1 and not self._run.launch.speakers:
                # A log's baseline is on its way. A transcript's never comes, so its first turns stand in.
                voice = self._first_turns(name, min([turn, *(each - 1 for each, _ in changes[1:])]))
            found.append(Held(name, speaker.anchor, first_turn, voice, bool(baseline and baseline.partial)))
        return tuple(found)

    def _first_turns(self, name: str, turn: int) -> Voice:
        """The most that may stand in. If a pair's then sound alike, fewer: one may have moved within them."""
        names = sorted(self._run.speakers)
        if len(names) == 2 and not self._run.baselines:
            choices = [self._stand_ins(each, turn) for each in names]
            for step in reversed(range(max(map(len, choices)))):
                pair = tuple(each[min(step, len(each) - 1)] for each in choices)
                if all(each.enough for each in pair) and self._mixture(pair).distinct:
                    return pair[names.index(name)]
        return self._stand_ins(name, turn)[-1]

    def _stand_ins(self, name: str, turn: int) -> list[Voice]:
        spoken = self._speech.earliest(name, 1, turn, 2 * _FIRST_TURNS[-1])
        voices = [self._of_turns(())]
        for size in _FIRST_TURNS:
            if 2 * size > len(spoken):
                break
            voices.append(self._of_turns(tuple(spoken[:size])))
            if size >= _AMPLE_TURNS and voices[-1].samples.weight >= _AMPLE_WORDS:
                break
        return voices

    def _tell_apart(self, held: frozenset[Held]) -> Repertoire:
        voices: dict[str, Voice] = {}
        index: dict[Held, int] = {}
        for each in sorted(held, key=lambda each: (each.first_turn, each.speaker)):
            if not (each.voice and each.known):
                continue
            same = [at for at, voice in enumerate(voices.values()) if voice.passages == each.voice.passages]
            if not same and (not voices or self._mixture((*voices.values(), each.voice)).distinct):
                same = [len(voices)]
                voices[each.name] = each.voice
            # Failing that, one anchor is one voice, and two first voices that are too alike are one.
            earlier = sorted(index, key=lambda other: other.speaker != each.speaker)
            same += [index[other] for other in earlier if each.first_turn == 1 or other.anchor == each.anchor]
            if same:
                index[each] = same[0]
        return Repertoire(voices, index, self._mixture(tuple(voices.values())) if len(voices) > 1 else None)

    def _mix(self, voices: tuple[Voice, ...]) -> Mixture:
        return Mixture([voice.samples for voice in voices])

    def _read_texts(self, texts: tuple[str, ...]) -> Voice:
        features, style = self._speech.features, self._speech.style
        texts = tuple(unlabelled(self._run, text) for text in texts)
        return _voice_of(texts, features, style) if style else _surface_voice_of(texts, features)

    def _read_turns(self, turns: tuple[int, ...]) -> Voice:
        if not turns:
            return self._read_texts(())
        return Voice([self._speech.passage(turn) for turn in turns], self._speech.samples(turns), turns[-1])
