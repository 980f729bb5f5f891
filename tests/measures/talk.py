"""Small runs for the measures of wording."""

from itertools import cycle

from voicebleed.record.events import Baseline, Turn
from voicebleed.record.run import Run


def turns(*texts, names=("Maud", "Sam")):
    return [Turn(speaker=name, text=text) for name, text in zip(cycle(names), texts)]


def talk(*texts, before=(), names=("Maud", "Sam")):
    return Run([*before, *turns(*texts, names=names)])


def baseline(name, *samples):
    return Baseline(speaker=name, samples=samples)


def marked(run, measure, turn):
    text = run.turns[turn - 1].text
    return [(text[span.start : span.end], span.source, span.source_turn) for span in measure.spans(turn)]
