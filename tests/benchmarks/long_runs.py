"""What a turn costs late in a run, against the same turn early in one."""

import random
from collections import defaultdict
from contextlib import ExitStack

import wordfreq

from tests.benchmarks.dialogue import model_file, run_headless, warm_up
from tests.benchmarks.figures import Figure, listed
from tests.benchmarks.race import Contender, race, unaware_of_being_held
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
    timed = 2 * args.turns
    for number in range(args.rounds):
        with ExitStack() as stack, unaware_of_being_held():
            entered = {}
            for past in (EARLY, args.late_turn):
                log = write(folder / f"{number}-{past}.jsonl", _after(start, past))
                flags = ("--resume", log, "--turns", past + 2 + timed)
                app = stack.enter_context(App(*flags, VOICEBLEED_MEANING="on"))
                # Each speaker's first turn reads its whole history.
                warm_up(app, [past + 1, past + 2])
                entered[past] = app, _seconds_used(app), Contender(app.process.pid, log, timed, app.watch)
            race(contender for *_, contender in entered.values())
            for past, (app, before, contender) in entered.items():
                own[past].append((_seconds_used(app) - before) / timed * 1000)
                costs[past].append(contender.seconds / contender.tokens * 1000)
                app.quit()
    yield Figure(
        f"Cost of turn {args.late_turn:,} over turn {EARLY}",
        sum(costs[args.late_turn]) / sum(costs[EARLY]),
        "×",
        "at most",
        1.2,
        f"ms a token by round: {listed(costs[args.late_turn], 1)} over {listed(costs[EARLY], 1)}; the app's own "
        f"processor time, ms a turn: {listed(own[args.late_turn], 0)} over {listed(own[EARLY], 0)}",
    )


def _seconds_used(app):
    return sum(app.usage.cpu_times()[:2])


def _after(start, turns):
    events, names = list(start.events), list(start.speakers)
    for taken, text in enumerate(made_up_turns(turns)):
        if taken > _BETWEEN_TRIMS and (turns - taken) % _BETWEEN_TRIMS == 0:
            events += [Trim(speaker=name, first_kept=taken - _BETWEEN_TRIMS) for name in names]
        events.append(Turn(speaker=names[taken % 2], text=text, tokens=len(text.split()), seconds=1))
    return events
