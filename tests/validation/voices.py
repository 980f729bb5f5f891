"""Generated voices that differ in form and share their subjects, so that the tests need no corpus."""

import random
import re
from functools import cache

_SLOTS = {
    "n": """kettle ladder harbour garden window ticket engine basket pencil orchard blanket market bridge
        candle letter river wagon bottle mirror carpet meadow barrel violin parcel tunnel cellar saddle
        lantern button hammer jacket pillow rocket shovel teapot valley wallet anvil biscuit chimney""",
    "v": """carry paint borrow follow mend watch count polish bury fetch measure push sell hide wash lift
        sketch weigh guard trade""",
    "a": """green narrow heavy quiet broken warm odd plain damp bright crooked hollow rough tidy pale steep
        bitter smooth dusty round""",
}

_SENTENCES = {
    "keeper": (
        "Aye, the {n} be {a} as a {n}, lad.",
        "Ye {v} the {n}, and {v} the {a} {n}.",
        "Naught but {n} and {a} {n} out there.",
        "I reckon the {n} will {v} yer {n}.",
        "{A} {n}, that, and a {a} {n} too.",
        "Nay, no {n} ever did {v} a {n}.",
        "The {n} was {a} before the {n} came.",
    ),
    "chatty": (
        "Oh, I'd really {v} that {a} {n}!",
        "That's such a {a} {n}, and so {a}!",
        "Do you ever {v} your {n} or {n}?",
        "I'm sure we can {v} a {n} with {n}.",
        "It's just so {a} when you {v} a {n}!",
        "Maybe my {n} is a bit {a} for {n}?",
        "The {n} was {a} before the {n} came.",
    ),
    "formal": (
        "The {n}, however, must {v} the {n} of {n}.",
        "One may {v} a {n}; the {n} is {a}.",
        "Therefore the {a} {n} shall {v} each {n}.",
        "A {n} upon which {n} depends is {a}.",
        "Although {a}, such {n} would {v} no {n}.",
        "The {n} was {a} before the {n} came.",
    ),
    "texting": (
        "lol i dont {v} the {n} its {a}\n",
        "ur {n} is sooo {a} tbh like a {n}\n",
        "idk gonna {v} my {n} n {n} rn\n",
        "omg the {a} {n} tho 😭 my {n}\n",
        "wait can u {v} a {n} or {n}\n",
    ),
    "lists": (
        "\n- **{A} {n}**: {v} the {n} with {n} ✅",
        "\n1. {V} each {n} (and its {a} {n}).",
        "\n- {V} your {n} for a {a} {n} 🚀",
        "\n## {A} {n} and {n} to {v}:\n",
        "Here is a {a} {n} to {v} by {n}.",
    ),
}
KINDS = tuple(_SENTENCES)


@cache
def voice(kind, seed=0, size=3000):
    rng = random.Random(f"{kind} {seed}")

    def fill(slot):
        word = rng.choice(_SLOTS[slot[1].lower()].split())
        return word.capitalize() if slot[1].isupper() else word

    return tuple(re.sub(r"\{(\w)\}", fill, rng.choice(_SENTENCES[kind])) for _ in range(size))
