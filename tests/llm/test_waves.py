"""Sequences with a cache each, as a study's runs have on a CPU."""

import pytest
from msgspec.structs import replace

from tests.llm import tiny
from tests.llm.decoding import JOB, decode
from voicebleed.llm.engine import Message
from voicebleed.llm.llama.batcher import Batcher
from voicebleed.llm.llama.context import Context
from voicebleed.llm.llama.model import Model


def test_runs_read_one_question_in_shared_passes_and_each_gives_its_own_answer(tmp_path, monkeypatch):
    model = Model(tiny.write(tmp_path / "tiny.gguf", "llama", tiny.CHAT), 0)
    together, alone = Context(model, 6, 1024, apart=True), Context(model, 1, 1024)
    batcher = Batcher(together)
    turns = [replace(JOB, lane=str(lane), anchor=f"{lane} " * (lane + 1)) for lane in range(6)]

    def asking(text):
        question = Message("user", text)
        return [
            replace(job, messages=(question,), options=("yes", "no", "they row"), aside=True) for job in turns
        ]

    decode(batcher, *asking("Ready?"))
    passes, real = [], together.decode
    monkeypatch.setattr(together, "decode", lambda feeds: passes.append(len(feeds)) or real(feeds))
    jobs = asking("Do they sail far from home, or do they row?")
    replies = decode(batcher, *jobs)

    assert passes[0] == 6
    assert len({reply.probabilities for reply in replies}) == 6
    for job, reply in zip(jobs, replies, strict=True):
        assert reply.probabilities == pytest.approx(decode(Batcher(alone), job)[0].probabilities, rel=0.01)
    together.close()
    alone.close()
    model.close()
