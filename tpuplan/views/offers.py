"""Marks on the slices that cannot be bought."""

from collections.abc import Iterable

from tpuplan.results.ranking import Candidate

_MARKS = {True: "", False: "*", None: "?"}
_MEANINGS = {False: "Not on offer from Google Cloud", None: "May not be on offer"}


def marked_wiring(candidate: Candidate) -> str:
    return candidate.network.wiring.value + _MARKS[candidate.offer.on_offer]


def offer_notes(candidates: Iterable[Candidate]) -> list[str]:
    offers = dict.fromkeys(candidate.offer for candidate in candidates)
    return [
        f"({_MARKS[standing]}) {meaning}: {', or '.join(reasons)}."
        for standing, meaning in _MEANINGS.items()
        if (reasons := [str(offer.reason) for offer in offers if offer.on_offer is standing])
    ]
