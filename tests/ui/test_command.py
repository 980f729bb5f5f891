"""The real command, in a real pseudo-terminal."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import psutil
import pytest

from tests.ui.recordings import recording, steered_log, write
from voicebleed.cli.tui import main
from voicebleed.record.log import LogWriter
from voicebleed.record.settings import Speaker

PERSONAS = ("--a", "persona_thick.yaml", "--b", "persona_thin.yaml")
LEAVE_FULL_SCREEN = b"\x1b[?1049l"


class Terminal:
    def __init__(self, *arguments, before=""):
        self.near, self.far = pty.openpty()
        fcntl.ioctl(self.far, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
        self.modes = termios.tcgetattr(self.far)
        program = f"{before}\nimport sys; from voicebleed.cli.tui import main; sys.exit(main())"
        command = [sys.executable, "-c", program, *map(str, arguments)]
        self.process = subprocess.Popen(command, stdin=self.far, stdout=self.far, stderr=self.far)
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for end in (self.near, self.far):
            with suppress(OSError):
                os.close(end)

    def read_until(self, holds):
        for _ in range(12_000):
            if select.select([self.near], [], [], 0.01)[0]:
                self.output += os.read(self.near, 1 << 16)
            elif holds():
                return
        raise AssertionError(self.output[-2000:])

    def see(self, words):
        self.read_until(lambda: words.encode() in self.output)

    def end(self):
        self.read_until(lambda: self.process.poll() is not None)
        self.read_until(lambda: True)
        assert termios.tcgetattr(self.far) == self.modes
        assert b"Traceback" not in self.output
        return self.process.returncode, self.output.rpartition(LEAVE_FULL_SCREEN)[2].decode()


@pytest.mark.parametrize("how", ["q", signal.SIGTERM, signal.SIGHUP, "window closed"])
def test_any_way_out_leaves_no_model_process_and_a_log_that_resumes(tmp_path, tiny_model, how):
    log = tmp_path / "run.jsonl"
    with Terminal(*PERSONAS, "--model", tiny_model, "--out", log) as terminal:
        terminal.see("layers offloaded")
        children = psutil.Process(terminal.process.pid).children(recursive=True)
        assert children
        if how == "window closed":
            os.close(terminal.near)
            terminal.near = -1
            terminal.process.send_signal(signal.SIGHUP)
            assert terminal.process.wait(60) == 128 + signal.SIGHUP
        else:
            os.write(terminal.near, b"q") if how == "q" else terminal.process.send_signal(how)
            status, said = terminal.end()
            assert status == (0 if how == "q" else 128 + how)
            assert LEAVE_FULL_SCREEN in terminal.output
            assert f"Log: {log}" in said
    assert not psutil.wait_procs(children, timeout=30)[1]
    LogWriter.reopen(log)[0].close()


def test_quitting_does_not_wait_for_the_encoder_to_load(tmp_path, monkeypatch):
    monkeypatch.delenv("VOICEBLEED_MEANING")
    stuck = (
        "import threading, voicebleed.llm.encoder as encoder\n"
        "encoder.load_encoder = lambda: threading.Thread(target=threading.Event().wait, daemon=False).start()"
        " or threading.Event().wait()"
    )
    with Terminal("--replay", steered_log(tmp_path), before=stuck) as terminal:
        terminal.see("PLAYING")
        os.write(terminal.near, b"nn3")
        terminal.see("Loading the sentence encoder")
        os.write(terminal.near, b"q")
        assert terminal.end()[0] == 0


def test_a_model_that_fails_to_load_gives_one_message_after_the_screen_closes(tmp_path, tiny_model):
    with tiny_model.open("rb") as whole:
        (cut := tmp_path / "cut.gguf").write_bytes(whole.read(4 << 20))
    with Terminal(*PERSONAS, "--model", cut) as terminal:
        status, said = terminal.end()
    assert status == 2
    assert said.count("voicebleed: ") == 1
    assert "cut.gguf" in said


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--replay", "missing.jsonl"], "missing.jsonl"),
        (["--a", "persona_thick.yaml"], "both speakers"),
        (["--a", "nobody.yaml", "--b", "persona_thin.yaml"], "nobody.yaml"),
        ([*PERSONAS, "--model", "pilot.jsonl"], "GGUF"),
        ([*PERSONAS, "--codebook", "none.yaml"], "none.yaml"),
        (["--replay", "pilot.jsonl", "--seed", "1"], "--seed can't go with --replay"),
        (["--replay", "pilot.jsonl", "--coder", " "], "--coder"),
        (["--compare", "pilot.jsonl", "other.jsonl"], "the same two speakers"),
    ],
)
def test_bad_input_fails_before_the_app_starts(tmp_path, monkeypatch, capsys, arguments, named):
    monkeypatch.chdir(tmp_path)
    steered_log(tmp_path)
    write(tmp_path / "other.jsonl", recording((), speakers=(Speaker(name="Cy"),)))
    assert main(arguments) == 2
    assert named in capsys.readouterr().err
    assert not (tmp_path / "runs").exists()


def test_nothing_heavy_is_imported_before_the_first_paint():
    program = "import sys, voicebleed.cli.tui, voicebleed.ui.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"torch", "llama_cpp", "numpy", "scipy", "matplotlib"} & set(loaded.stdout.split())
