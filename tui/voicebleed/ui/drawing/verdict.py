"""The verdict in one sentence, what qualifies it, and the loop warning."""

import re

from rich.text import Text

from voicebleed.measures.readings import Collapse, Reading
from voicebleed.ui.drawing.lines import BADGE, BOLD, one_line, plain, spread, wrap
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks


def verdict(board: Board, inks: Inks, width: int, rows: int, more: str = "… (o shows all)") -> list[Text]:
    """At least `rows` lines. The notes give way when room is short; the sentence only on a tiny screen."""
    if board.blind:
        return [plain(" BLIND ", BADGE) + plain(" Anchors and meters are hidden. B shows them.", inks.muted)]
    if (reading := board.scores.latest(board.shown)) is None:
        return [plain(board.scores.waiting_for, inks.muted), *[Text()] * (rows - 1)]
    collapse = board.scores.collapse(reading)
    sentence = one_line(reading.sentence, BOLD, most=1000)
    for seat, name in enumerate(board.names):
        sentence.highlight_regex(rf"(?<!\w){re.escape(name)}(?!\w)", inks.speaker(seat))
    if rows == 1:
        return wrap(sentence if collapse.level == "clear" else _warning(collapse, inks), width, most=1)
    lines = wrap(sentence, width, most=max(rows - 1, 4) if rows > 2 else 1)
    if reading.notes and (room := rows - 1 - len(lines)) > 0:
        lines += wrap(one_line(" ".join(reading.notes), inks.muted, most=2000), width, room, more)
    lines += [Text()] * (rows - 1 - len(lines))
    warning, basis = _warning(collapse, inks), _basis(reading, inks)
    return [*lines, spread(warning, basis if width >= 60 or collapse.level == "clear" else Text(), width)]


def _warning(collapse: Collapse, inks: Inks) -> Text:
    if collapse.level == "clear":
        return plain("○ Collapse: clear", inks.muted)
    if collapse.level == "collapsed":
        badge, ink = " ● COLLAPSED ", inks.alarm
    else:
        badge, ink = " ◐ AT RISK ", inks.warning
    since = f" since turn {collapse.onset}" if collapse.onset else ""
    what = " paraphrasing" if collapse.paraphrase else ""
    phrase = plain(": ", ink) + one_line(f"“{collapse.phrase}”", ink) if collapse.phrase else Text()
    return Text.assemble((badge, ink + BADGE), (what + since, ink), phrase)


def _basis(reading: Reading, inks: Inks) -> Text:
    basis = "net of fade" if reading.controlled else "uncontrolled"
    return plain(f"frozen, {basis}" if reading.frozen else basis, inks.muted)
