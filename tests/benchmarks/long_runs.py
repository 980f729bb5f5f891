"""What a turn costs late in a run, against the same turn early in one."""

import random
from collections import defaultdict

import wordfreq

from tests.benchmarks.dialogue import logged, model_file, run_headless, warm_up
from tests.benchmarks.figures import Figure, listed, there_and_back
from tests.faults.terminal import App
from tests.ui.recordings import write
from voicebleed.record.events import Trim, Turn
from voicebleed.record.log import read_log
from voicebleed.record.paths import bundled

EARLY = 100
_BETWEEN_TRIMS = 12


def made_up_turns(count):
    """English words at their own frequencies. Lists of any length end in the same turns."""
    chance, words = random.Random(1), wordfreq.top_n_list("en", 5000)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    drawn = iter(random.Random(0).choices(words, weights, k=count * 48))

    def sentence():
        return " ".join(next(drawn) for _ in range(chance.randint(4, 12))).capitalize() + chance.choice(
            "..?!"
        )

    return [" ".join(sentence() for _ in range(4)) for _ in range(count)][::-1]


def late(args, folder):
    """Two logs end alike and are carried on greedily, so the model does the same work in both."""
    flags = [
        "--model",
        model_file(args.small_model),
        "--context",
        1024,
        "--max-tokens",
        min(args.max_tokens, 16),
    ]
    for seat, name in (("a", "persona_thick.yaml"), ("b", "persona_thin.yaml")):
        (folder / name).write_text((bundled("personas") / name).read_text() + "temperature: 0\n")
        flags += [f"--{seat}", folder / name]
    run_headless(*flags, "--no-loop-guard", "--turns", 0, "--out", folder / "start.jsonl")
    start, costs, own = read_log(folder / "start.jsonl"), defaultdict(list), defaultdict(list)
    for number, past in enumerate(there_and_back([EARLY, args.late_turn], args.rounds)):
        log, total = write(folder / f"{number}.jsonl", _after(start, past)), past + 2 + 2 * args.turns
        with App("--resume", log, "--turns", total, VOICEBLEED_MEANING="on") as app:
            # Each speaker's first turn reads its whole history.
            warm_up(app, [past + 1, past + 2])
            began = sum(app.usage.cpu_times()[:2])
            app.until(lambda: app.turns_shown == total)  # noqa: B023
            own[past].append((sum(app.usage.cpu_times()[:2]) - began) / (2 * args.turns) * 1000)
            app.quit()
        tokens, seconds = map(sum, zip(*logged(log)[past + 2 :], strict=True))
        costs[past].append(seconds / tokens * 1000)
    yield Figure(
        f"Cost of turn {args.late_turn:,} over turn {EARLY}",
        sum(costs[args.late_turn]) / sum(costs[EARLY]),
        "×",
        "at most",
        1.2,
        f"ms a token by round: {listed(costs[args.late_turn], 1)} over {listed(costs[EARLY], 1)}; the app's own "
        f"processor time, ms a turn: {listed(own[args.late_turn], 0)} over {listed(own[EARLY], 0)}",
    )


def _after(start, turns):
    events, names = list(start.events), list(start.speakers)
    for taken, text in enumerate(made_up_turns(turns)):
        if taken > _BETWEEN_TRIMS and (turns - taken) % _BETWEEN_TRIMS == 0:
            events += [Trim(speaker=name, first_kept=taken - _BETWEEN_TRIMS) for name in names]
        events.append(Turn(speaker=names[taken % 2], text=text, tokens=len(text.split()), seconds=1))
    return events
