"""Small pieces of the sentences that tpuplan writes."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 6, joiner: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} {joiner} {len(words) - most:,} more"
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}"


def quoted(value: object) -> str:
    """A user's text, short and printable, set off from the sentence around it."""
    text = str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return "`" + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) + "`"


def closest(word: str, choices: Iterable[str]) -> str | None:
    # The cap keeps a file with many bad references linear in its size.
    spellings = {choice.casefold(): choice for choice in islice(choices, 256)}
    word = word[:80].casefold()
    matches = get_close_matches(word, spellings, cutoff=0.7)
    matches.sort(key=lambda match: sorted(match) != sorted(word))  # swapped letters come first
    return spellings[matches[0]] if matches else None


def suggestion(word: str, choices: Collection[str]) -> str:
    """The mend for an unknown word: the likely one, or what there is to choose from."""
    if match := closest(word, choices):
        return f"did you mean `{match}`?"
    return f"choose from {listed(choices, 10, 'or')}" if choices else "there is none"


def owned(name: str, owner: str | None) -> str:
    return f"{name} (owner {owner})" if owner else name


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def setting_text(values: Mapping[str, str]) -> str:
    return ", ".join(f"{option}={value}" for option, value in values.items())
