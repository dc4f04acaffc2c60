"""One kind of object, kept up to date by a watch."""

import threading
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.connection import NO_QUERY, Connection, Query, Refused
from tpuplan.reading.plain_data import dig
from tpuplan.text.bad_value import BadValue

Item = TypeVar("Item")

_FIRST_PAUSE, _LONGEST_PAUSE, _PAUSE_WITHOUT_LEAVE = 0.5, 30.0, 600.0


class ObjectKind(NamedTuple, Generic[Item]):
    group: str  # the start of its path
    plural: str
    read: Callable[[Any], Item | None]  # gives None for one that is of no concern
    query: Query = NO_QUERY
    # What about it is worth a turn when it changes. None is never.
    news: Callable[[Item], object] = lambda item: item

    def path(self, namespace: str = "") -> str:
        return f"{self.group}{f'/namespaces/{namespace}' * bool(namespace)}/{self.plural}"


class Watch(Generic[Item]):
    """It lists, follows the changes, and lists again whenever it may have missed one."""

    def __init__(
        self, connection: Connection, kind: ObjectKind[Item], ring: Callable[[], None]
    ) -> None:
        self.connection, self.kind, self.ring = connection, kind, ring
        self._items: dict[str, Item] = {}
        self._is_live, self._closed = False, threading.Event()
        self._has_begun = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def items(self) -> list[Item] | None:
        """None unless the watch is open, as they may then be of any age."""
        self._has_begun.wait()
        return list(self._items.copy().values()) if self._is_live else None

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            try:
                self._follow()
            except (CallFailed, BadValue) as error:
                is_barred = isinstance(error, Refused) and error.status == 403
                pause = 0 if self._is_live else min(2 * pause, _LONGEST_PAUSE)
                pause = _PAUSE_WITHOUT_LEAVE if is_barred else max(pause, _FIRST_PAUSE)
                if self._is_live and not self._closed.is_set():
                    self._is_live = False
                    self.ring()
            finally:
                self._is_live = False
                self._has_begun.set()

    def _follow(self) -> None:
        path, query = self.kind.path(), self.kind.query
        found, version = self.connection.listed(path, self._keyed, query)
        self._items = {uid: item for uid, item in found if item is not None}
        del found
        while not self._closed.is_set():
            for change, data in self.connection.changes(path, version, query):
                if change != "OPENED":
                    version = str(dig(data, "metadata", "resourceVersion"))
                    self._note(change, data)
                elif not self._is_live:
                    self._is_live, was_broken = True, self._has_begun.is_set()
                    self._has_begun.set()
                    if was_broken:
                        self.ring()

    def _note(self, change: str, data: Any) -> None:
        if change == "BOOKMARK":
            return
        uid, item = self._keyed(data)
        old = self._items.get(uid)
        if item is None or change == "DELETED":
            self._items.pop(uid, None)
            item = None
        else:
            self._items[uid] = item
        before, after = (None if its is None else self.kind.news(its) for its in (old, item))
        if before != after:
            self.ring()

    def _keyed(self, data: Any) -> tuple[str, Item | None]:
        return str(dig(data, "metadata", "uid")), self.kind.read(data)
