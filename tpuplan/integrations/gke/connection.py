"""Calls to one API server, as plain data: the client's own classes would take longer to build than
all our work."""

import json
import logging
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

import urllib3
from kubernetes.client.rest import RESTClientObject
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.credentials import settings_of
from tpuplan.model.control import is_this_machine
from tpuplan.reading.plain_data import dig

Item = TypeVar("Item")
Query = Mapping[str, object]

NO_QUERY: Query = {}
AT_ONCE = 8  # calls that are made side by side
_PAGE, _TRIES, _LONGEST_WAIT = 500, 5, 10
_TO_CONNECT, _TO_ANSWER, _TO_WATCH = 5, 30, 60


class Refused(CallFailed):
    def __init__(self, status: int, message: str, retry_after: float | None = None) -> None:
        is_final = status < 500 and status not in (408, 410, 429)
        super().__init__(
            f"it answered {status}: {message}",
            is_final=is_final,
            is_harmless=is_final or status == 429,
        )
        self.status, self.retry_after = status, retry_after


class Connection:
    def __init__(self, context: str) -> None:
        """Raises `CallFailed` if the kubeconfig does not give this context. It does not connect."""
        logging.getLogger("urllib3").setLevel(logging.ERROR)
        self._settings = settings = settings_of(context)
        self._context, self._is_denied = context, False
        self.server, self._asking = str(settings.host).rstrip("/"), threading.Lock()
        host = urlsplit(self.server).hostname or ""
        if self.server.startswith("http:") and not is_this_machine(host) and settings.api_key:
            raise CallFailed("its token would go over plain HTTP; use https", is_final=True)
        settings.connection_pool_maxsize = 2 * AT_ONCE
        self._pool = RESTClientObject(settings).pool_manager
        self._watches: set[Any] = set()

    def close(self) -> None:
        for answer in list(self._watches):
            with suppress(OSError, ValueError, RuntimeError):
                answer.shutdown()
        self._pool.clear()

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Query = NO_QUERY,
        *,
        patch: str = "",
    ) -> Any:
        """A write is repeated only if the server says that it was too busy to take it."""
        is_busy = retry_if_exception(lambda e: isinstance(e, Refused) and e.retry_after is not None)
        retrying = Retrying(
            retry=is_busy, wait=_as_told, stop=stop_after_attempt(_TRIES), reraise=True
        )
        return retrying(self._call, method, path, body, query, patch)

    def listed(
        self, path: str, read: Callable[[Any], Item], query: Query = NO_QUERY
    ) -> tuple[list[Item], str]:
        """A whole list, and its version. One that expires between two pages is begun again."""
        has_expired = retry_if_exception(lambda e: isinstance(e, Refused) and e.status == 410)
        retrying = Retrying(retry=has_expired, stop=stop_after_attempt(_TRIES), reraise=True)
        return retrying(self._pages, path, read, query)

    def changes(
        self, path: str, version: str, query: Query = NO_QUERY
    ) -> Iterator[tuple[str, Any]]:
        """Each kind of change with its object, until the server ends the watch."""
        terms = {"watch": 1, "allowWatchBookmarks": "true", "timeoutSeconds": _TO_WATCH}
        with self._failures():
            answer = self._send("GET", path, {**query, **terms, "resourceVersion": version})
            self._watches.add(answer)
            try:
                yield "OPENED", None
                rest = b""
                for chunk in answer.stream(None):
                    *lines, rest = (rest + chunk).split(b"\n")
                    for change in map(json.loads, filter(None, lines)):
                        if change["type"] == "ERROR":
                            raise CallFailed("the watch has expired")
                        yield change["type"], change["object"]
            finally:
                self._watches.discard(answer)
                answer.close()

    def _pages(
        self, path: str, read: Callable[[Any], Item], query: Query
    ) -> tuple[list[Item], str]:
        found, token = list[Item](), None
        while True:
            page = self.call("GET", path, query={**query, "limit": _PAGE, "continue": token})
            if not isinstance(items := dig(page, "items"), list):
                raise CallFailed("its answer is no list")
            found += map(read, items)
            if not (token := dig(page, "metadata", "continue")):
                return found, str(dig(page, "metadata", "resourceVersion"))

    def _call(self, method: str, path: str, body: object, query: Query, patch: str) -> Any:
        with self._failures():
            data = _parsed(self._send(method, path, query, body, patch).data)
        if data is None:
            raise CallFailed("its answer was cut short")
        return data

    def _send(
        self, method: str, path: str, query: Query, body: object = None, patch: str = ""
    ) -> Any:
        with self._asking:
            if self._is_denied:  # its token may have been replaced since
                if str((settings := settings_of(self._context)).host) == str(self._settings.host):
                    self._settings, self._pool = settings, RESTClientObject(settings).pool_manager
                self._is_denied = False
            headers = self._settings.headers()
        kind = f"application/{patch}+json" if patch else "application/json"
        terms = urlencode({key: value for key, value in query.items() if value is not None})
        answer = self._pool.request(
            method,
            self.server + path + f"?{terms}" * bool(terms),
            body=None if body is None else json.dumps(body).encode(),
            headers=headers | {"Accept": "application/json", "Content-Type": kind},
            timeout=urllib3.Timeout(
                connect=_TO_CONNECT, read=_TO_ANSWER + _TO_WATCH * ("watch" in query)
            ),
            retries=False,  # nor is a redirect followed
            preload_content=False,
        )
        if answer.status >= 300:
            raise self._refusal(answer)
        return answer

    def _refusal(self, answer: Any) -> Refused:
        said, self._is_denied = _parsed(answer.data), answer.status == 401
        mend = "is the Slice resource installed?" if answer.status == 404 else "no reason given"
        message = self._settings.without_secrets(str(dig(said, "message") or mend))[:300]
        if answer.status != 429 or "disruption budget" in message:
            return Refused(answer.status, message)
        after = str(answer.headers.get("Retry-After"))
        return Refused(
            answer.status, message, min(int(after) if after.isdigit() else 1, _LONGEST_WAIT)
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except CallFailed:
            raise
        except Exception as error:  # of many kinds, and its text may quote a header
            is_unsent = isinstance(error, urllib3.exceptions.NewConnectionError)
            cause = (
                "cannot connect" if is_unsent else f"the call broke off ({type(error).__name__})"
            )
            server = re.sub("//.*@", "//", self.server)  # a URL may hold a password
            raise CallFailed(f"{cause}; check {server}", is_harmless=is_unsent) from None


def _as_told(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return error.retry_after or 0 if isinstance(error, Refused) else 0


def _parsed(data: bytes | None) -> Any:
    try:
        return json.loads(data or "")
    except ValueError:
        return None
