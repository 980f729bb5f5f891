"""A reply that is begun for a model, and the state of one of its layers."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.llm import tiny
from tests.llm.decoding import JOB, decode
from voicebleed.llm.engine import Message
from voicebleed.llm.llama.batcher import Batcher
from voicebleed.llm.llama.context import Context
from voicebleed.llm.llama.model import Model
from voicebleed.record.errors import VoicebleedError

CHOICE = replace(JOB, begun="I like tea. My answer: Option A", depth=0.85, aside=True)


@pytest.fixture(scope="module")
def model(tiny_model):
    model = Model(tiny_model, 0)
    model.tapped = True
    yield model
    model.close()


def state(reply):
    return np.frombuffer(reply.hidden, "<f2").astype(float)


def alone(model, job):
    return decode(Batcher(Context(model, 1, 256)), job)[0]


def test_options_are_what_would_follow_the_begun_reply(model):
    asked = replace(JOB, messages=(Message("user", "Name a capital."),), options=("Paris", "Rome"))
    france, italy = (
        alone(model, replace(asked, begun=f"The capital of {each} is")) for each in ("France", "Italy")
    )
    assert france.prompt.endswith("assistant\nThe capital of France is")
    assert (np.argmax(france.probabilities), np.argmax(italy.probabilities)) == (0, 1)


def test_the_deepest_layer_is_the_one_that_llama_cpp_hands_out(model):
    context = Context(model, 1, 256)
    first, *tokens = model.vocabulary.text_tokens("The lamp is lit")
    context.decode([(0, [first], False)])
    context.keep_hidden_states(True)
    weights = []
    for token in tokens[:2]:
        output = context.layer_output(0, token, 30)
        weights.append(context.hidden_state(0) / (output / np.sqrt(np.mean(output**2))))
    # What is left is the final norm's weights, which are the same for every token.
    assert weights[0] == pytest.approx(weights[1], rel=1e-3)


def test_a_state_is_of_its_own_token_and_layer_however_it_is_batched(model):
    jobs = [CHOICE, replace(CHOICE, begun=CHOICE.begun[:-1] + "B"), replace(CHOICE, depth=0.3), JOB]
    singly = [alone(model, job) for job in jobs]
    assert [(each.layer, each.text) for each in singly[:3]] == [(25, ""), (25, ""), (9, "")]
    for apart in (False, True):
        together = decode(Batcher(Context(model, 4, 256, apart)), *jobs)
        likeness = np.corrcoef([state(each) for each in (*singly[:3], *together[:3])])[:3, 3:]
        assert list(likeness.argmax(1)) == [0, 1, 2]
        assert likeness.diagonal().min() > 0.995
        assert together[3].text
        assert not together[3].hidden


def test_reading_a_layer_leaves_the_next_turn_as_it_was(model):
    turn = replace(JOB, lane="0")
    replies = []
    for asides in ([], [replace(CHOICE, lane="0")]):
        batcher = Batcher(Context(model, 1, 256))
        (said,) = decode(batcher, turn)
        decode(batcher, *(replace(each, begun=f"{said.text} Option A") for each in asides))
        later = (*turn.messages, Message("assistant", said.text, 1), Message("user", "Why?", 2))
        replies += decode(batcher, replace(turn, messages=later))
    assert replies[0].text == replies[1].text


@pytest.mark.parametrize("architecture", ["qwen35", "lfm2", "mamba"])
def test_hybrid_and_recurrent_models_give_a_layer_too(architecture, tmp_path):
    model = Model(tiny.write(tmp_path / "tiny.gguf", architecture, tiny.CHAT), 0)
    with pytest.raises(VoicebleedError, match="no output for layer"):
        decode(Batcher(Context(model, 1, 2048)), CHOICE)
    model.tapped = True
    (reply,) = decode(Batcher(Context(model, 1, 2048)), CHOICE)
    assert np.sqrt(np.mean(state(reply) ** 2)) == pytest.approx(1, abs=0.01)
