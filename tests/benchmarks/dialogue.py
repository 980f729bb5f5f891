"""Tokens a second and memory: the app, headless `run`, the plain script and the bare loop, on one dialogue."""

import json
import subprocess
import sys
from collections import defaultdict

from tests.benchmarks.figures import Figure, listed, memory_of, there_and_back
from tests.commands import PAIR, lines_of, voicebleed
from tests.faults.terminal import App
from voicebleed.llm.catalog import find_source
from voicebleed.llm.fetch import fetch

RIVALS = {"plain": ("the plain script", 1.1), "bare": ("the bare loop", 0.9), "run": ("headless run", 0.95)}


def model_file(model):
    return fetch(find_source(model), lambda *_: None)


def run_headless(*flags):
    ran = voicebleed("run", *flags)
    assert ran.returncode == 0, ran.stderr


def logged(log):
    return [(turn.get("tokens", 0), turn["seconds"]) for turn in lines_of(log, "turn")]


def warm_up(app, turns, each_moment=lambda: None):
    """Hold the app after so many new turns until the encoder is in and the meters have caught up."""
    app.see("LIVE")
    app.type("n" * len(turns))
    app.until(lambda: each_moment() or app.turns_shown >= turns[-1])
    app.load_encoder()
    app.settle()
    assert app.turns_shown == turns[-1], "The app ran on before it could be paused."
    app.type(" ")


def dialogue(args, folder):
    for index, model in enumerate(args.models):
        (own := folder / str(index)).mkdir()
        yield from _compare(model, args, own)


def _compare(model, args, folder):
    path = model_file(model)
    flags = (*PAIR, "--model", path, "--seed", args.seed, "--max-tokens", args.max_tokens, "--no-loop-guard")
    run_headless(*flags, "--turns", 0, "--out", folder / "baselines.jsonl")
    flags += ("--turns", args.turns)
    timed, memory = defaultdict(list), {}
    for number, name in enumerate(there_and_back(["run", "plain", "app", "bare"], args.rounds)):
        log = folder / f"{number}.jsonl"
        if name == "run":
            run_headless(*flags, "--out", log)
        elif name == "app":
            memory[name] = _in_the_app(flags, log, args.turns)
        else:
            command = [sys.executable, "-m", "tests.benchmarks.scripts", name, folder / "0.jsonl", path]
            memory[name] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        # The app loads its encoder after the first turn, so nobody's is counted.
        turns = (logged(log) if log.exists() else memory[name]["turns"])[1:]
        timed[name].append((sum(tokens for tokens, _ in turns), sum(seconds for _, seconds in turns)))

    def rate(name):
        return sum(tokens for tokens, _ in timed[name]) / sum(seconds for _, seconds in timed[name])

    def rounds(name):
        return (
            f"{listed((tokens / seconds for tokens, seconds in timed[name]), 1)} ({timed[name][0][0]} tokens)"
        )

    for name, (rival, target) in RIVALS.items():
        detail = f"tokens a second by round: the app {rounds('app')}; {rival} {rounds(name)}"
        yield Figure(
            f"{model}: the app over {rival}", rate("app") / rate(name), "×", "at least", target, detail
        )
    (screen, child), plain, size = memory["app"], memory["plain"], path.stat().st_size
    yield Figure(
        f"{model}: copies of the weights in memory",
        (child - plain["overhead"]) / size,
        "",
        "under",
        1.5,
        f"the model process {child / 1e6:,.0f} MB and the app {screen / 1e6:,.0f} MB; the plain script "
        f"{plain['memory'] / 1e6:,.0f} MB ({(plain['memory'] - plain['overhead']) / size:.2f} copies); "
        f"the file {size / 1e6:,.0f} MB",
    )


def _in_the_app(flags, log, turns):
    """Gives the memory of the app and of its model process. Reading it costs, so not while turns are timed."""
    peaks = []
    with App(*flags, "--out", log, VOICEBLEED_MEANING="on") as app:
        warm_up(app, [1], lambda: peaks.extend(map(memory_of, app.usage.children())))
        app.until(lambda: app.turns_shown == turns)
        used = memory_of(app.usage), max(*peaks, memory_of(app.model_process))
        app.quit()
    return used
