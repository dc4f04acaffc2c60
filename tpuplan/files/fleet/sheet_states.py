"""The words that an inventory sheet may have in its `state` column."""

import re

from tpuplan.model.fleet import State
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import quoted, suggestion

FAILED = "failed"
_WORDS = {
    **dict.fromkeys(("ok", "up", "healthy", "good", "active", "inservice"), State.READY.value),
    **dict.fromkeys(
        (FAILED, "down", "dead", "unhealthy", "broken", "faulty", "bad", "notready", "offline"),
        FAILED,
    ),
    **{state.value: state.value for state in State},
}


def parse_state(text: str) -> str:
    """A cube's state, or `FAILED`. An empty cell means ready."""
    word = re.sub(r"[\s_-]", "", fold(text)) or "ready"
    if word not in _WORDS:
        mend = suggestion(word, [*State, FAILED])
        raise BadValue("bad-value", f"unknown state {quoted(text)}; {mend}")
    return _WORDS[word]
