"""Slurm's node states, and what each means for a host."""

import re
from enum import IntEnum

from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted, suggestion


class Health(IntEnum):
    """The worst counts, where a node is listed twice."""

    UNSAID = -1  # the word stands in the place of the state, and hides it
    WELL = 0
    FUTURE = 1
    CLOSED = 2  # Slurm gives it nothing new, and leaves its jobs alone
    OUT = 3  # it may be down, and the list does not say
    FAILED = 4


_WORDS = {
    Health.UNSAID: """
        boot reboot reboot_requested reboot_issued reboot_canceled cancel_reboot canc_r cloud
        dynamic dynamic_norm dynamic_future ext external resm resume undrain
    """,
    Health.WELL: """
        idle alloc allocated mix mixed comp completing plnd planned resv reserved block blocked
        npc perfctrs pow_dn pow_up power_down power_up powered_down powering_down powering_up
        powrng_dn powring_dn powered_dn
    """,
    Health.FUTURE: "futr future",
    Health.CLOSED: """
        drain drained drng draining maint maintenance inval invalid invalid_reg power_drain
    """,
    Health.OUT: "unk unknown ?",
    Health.FAILED: "down fail failg failing err error not_responding no_respond",
}
_HEALTH = {word: health for health, words in _WORDS.items() for word in words.split()}
_SILENT = {"not_responding", "no_respond"}
_MEANT_TO_BE_SILENT = {"powering_up", "powering_down", "powered_down", "reboot_issued"}
_SUFFIXES = "*$~#!%@^+-"
_STATE = re.compile(rf"[a-z_?]+(?:[{_SUFFIXES}]*\+[a-z_]+)*[{_SUFFIXES}]*")


def _words(text: str) -> list[str]:
    return re.findall("[a-z_?]+", text.lower()) if _STATE.fullmatch(text.lower()) else [text]


def is_state(text: str) -> bool:
    return all(word in _HEALTH for word in _words(text))


def health_of(text: str) -> Health:
    """From a short or long state with its suffix, or from one like `idle+drain`."""
    words = set(_words(text))
    if words & _MEANT_TO_BE_SILENT:
        words -= _SILENT
    found = [Health.FAILED] * ("*" in text) + [Health.CLOSED] * ("$" in text)
    for word in sorted(words):
        # A narrow column cuts `allocated` to `alloca`.
        alike = {h for name, h in _HEALTH.items() if len(word) > 3 and name.startswith(word)}
        if word not in _HEALTH and len(alike) != 1:
            mend = suggestion(word, ["idle", "alloc", "mix", "drain", "maint", "down", "fail"])
            raise BadValue("bad-value", f"unknown node state {quoted(text)}; {mend}")
        found.append(_HEALTH[word] if word in _HEALTH else alike.pop())
    is_rebooting = "^" in text or "reboot_issued" in words  # which may be to mend it
    return Health.UNSAID if is_rebooting and max(found) is Health.WELL else max(found)
