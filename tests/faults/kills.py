"""The app is killed at random moments, and each log has to carry on."""

import random
import shutil
import signal

from tests.commands import lines_of
from tests.faults.terminal import App
from voicebleed.dialogue.launch import resume

SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)
KILLS_OF_A_LOG = 10
# Each moment is drawn from a second and a half after one of these.
STAGES = ("the launch", "the first paint", "a new turn")


def kill_repeatedly(model, folder, kills, seed, tell=print):
    """Gives the logs. Every signal meets every stage within nine kills."""
    # Under nohup the app would inherit an ignored SIGHUP, and outlive one that came before its own handler.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    chance, logs = random.Random(seed), []
    for first in range(0, kills, KILLS_OF_A_LOG):
        logs.append(log := folder / f"killed-{len(logs) + 1}.jsonl")
        new = ("--a", "bare", "--b", "persona_thin", "--model", model, "--max-tokens", 4, "--context", 384)
        new += ("--seed", seed + first, "--out", log)
        for index in range(first, min(first + KILLS_OF_A_LOG, kills)):
            number, stage = SIGNALS[index % 3], STAGES[(2 - index - index // 3) % 3]
            delay = chance.uniform(0, 1.5)
            tell(f"Kill {index + 1}: {number.name}, {delay:.2f} s after {stage}")
            _kill(("--resume", log) if log.exists() else new, log, number, stage, delay)
        taken = len(lines_of(log, "turn"))
        with App(*(("--resume", log) if log.exists() else new)) as app:
            app.until(lambda: app.turns_shown > taken)  # noqa: B023
            app.quit()
        speakers = [turn["speaker"] for turn in lines_of(log, "turn")]
        assert all(speakers[turn] != speakers[turn - 1] for turn in range(1, len(speakers)))
    return logs


def _kill(arguments, log, number, stage, delay):
    before, taken = log.read_bytes() if log.exists() else b"", len(lines_of(log, "turn"))
    with App(*arguments) as app:
        if stage != "the launch":
            app.see("LIVE")
        if stage == "a new turn":
            app.until(lambda: app.turns_shown > taken)
        app.watch(delay)
        app.process.send_signal(number)
        status, said = app.end()
    # Until the screen opens there is nothing to put back, and the signal is left to do its own work.
    assert status in (-number, 128 + number), (status, said)
    if number != signal.SIGKILL and stage != "the launch":
        assert f"Log: {log}" in said, said
    assert len(lines_of(log, "turn")) >= app.turns_shown, "A turn that was on the screen is not on disk."
    if before or log.exists():
        assert log.read_bytes().startswith(before[: before.rfind(b"\n") + 1]), "The log was rewritten."
        # On a copy, so that the next launch meets the log as the kill left it.
        resume(shutil.copy(log, log.with_suffix(".copy"))).close()
