"""Whether a plan is an old checkout, which would undo what has been applied since."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tpuplan.model.applied import Anchor, Lineage

_MOST_REMEMBERED = 5000


@dataclass
class Descent:
    """Where the plan in hand comes from."""

    digest: str
    parent: str | None  # from changes.yaml
    read_history: Callable[[], list[Anchor] | None]

    def is_old_checkout(self, lineage: Lineage) -> bool:
        if self.digest == lineage.last or self.digest not in lineage.replaced:
            return False
        if lineage.anchor and self._history is not None:
            return not (self._anchor and lineage.anchor in self._history)
        digests = [anchor.digest for anchor in self._history or ()] if self._anchor else []
        return lineage.last not in (self.parent, *digests)

    def succeed(self, lineage: Lineage) -> None:
        """Make this plan the last one applied. Those before it count, even if never applied."""
        history = self._history or []
        if self.digest == lineage.last and not (self._anchor and lineage.anchor in history[:-1]):
            return
        before = [anchor.digest for anchor in history[:-1]] if self._anchor else []
        known = filter(None, [*lineage.replaced, *before, self.parent, lineage.last])
        newest_first = list(dict.fromkeys(reversed(list(known))))
        lineage.replaced = newest_first[:_MOST_REMEMBERED][::-1]
        lineage.last, lineage.anchor = self.digest, self._anchor

    @cached_property
    def _history(self) -> list[Anchor] | None:
        return self.read_history()

    @property
    def _anchor(self) -> Anchor | None:
        """The history's last change, if that is what made this plan."""
        return (
            self._history[-1] if self._history and self._history[-1].digest == self.digest else None
        )
