"""One Kubernetes cluster, through the official client and the context that is named."""

import json
import logging
import os
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import urllib3
from kubernetes import client, config

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.credentials import Settings, plugin_errors_raised
from tpuplan.integrations.gke.objects import dig
from tpuplan.integrations.gke.observation import ClusterView
from tpuplan.integrations.gke.slices import GROUP, PLURAL, VERSION, read_slice
from tpuplan.model.control import is_this_machine
from tpuplan.model.manager import Phase, Reported
from tpuplan.model.permit import Permit, require
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted

_PAGE = 500
_SECONDS = (5, 30)  # to connect, and to wait for more of an answer
_SLICES = GROUP, VERSION, PLURAL
_load_kube_config: Callable[..., None] = config.load_kube_config


class Refused(CallFailed):
    def __init__(self, status: int, message: str) -> None:
        is_final = status < 500 and status not in (408, 410, 429)
        super().__init__(
            f"it answered {status}: {message}", is_final=is_final, is_harmless=is_final
        )
        self.status = status


class Cluster:
    def __init__(self, context: str) -> None:
        """Raises `CallFailed` if the kubeconfig does not give this context. It does not connect."""
        assert context  # with none, the client would take the current one
        logging.getLogger("urllib3").setLevel(logging.ERROR)
        self._settings = settings = Settings()
        try:
            path = os.environ.get("KUBECONFIG") or None  # the client looks only when it is loaded
            with plugin_errors_raised():
                _load_kube_config(path, context, settings, persist_config=False)
        except CallFailed:
            raise
        except Exception as error:  # of many kinds, and its text may quote a credential
            raise CallFailed(
                f"the kubeconfig has no usable context {quoted(context)} ({type(error).__name__}); "
                "check KUBECONFIG",
                is_final=True,
            ) from None
        self.server = str(settings.host).rstrip("/")
        is_plain = self.server.startswith("http:") and not is_this_machine(
            urlsplit(self.server).hostname or ""
        )
        if is_plain and settings.api_key:
            raise CallFailed("its token would go over plain HTTP; use https", is_final=True)
        # A write is repeated only after a read, and no redirect is followed.
        settings.retries = False
        self._client = client.ApiClient(settings)
        self._custom = client.CustomObjectsApi(self._client)

    def close(self) -> None:
        self._client.rest_client.pool_manager.clear()

    def observe(self, view: ClusterView) -> None:
        """Slices come last, so that no holder is older than the health of its cubes."""
        for item in self._pages(client.CoreV1Api(self._client).list_node):
            view.take(item, "Node")
        view.expect_slices().update((report.name, report) for report in self.slices())

    def slices(self) -> list[Reported]:
        items = self._pages(self._custom.list_cluster_custom_object, *_SLICES)
        try:
            return list(map(read_slice, items))
        except BadValue as error:
            raise CallFailed(str(error), is_final=True) from None

    def create(self, resource: dict[str, Any], *, dry_run: bool = False) -> None:
        call = self._custom.create_cluster_custom_object
        self._call(call, *_SLICES, resource, dry_run="All" if dry_run else None)

    def delete(self, report: Reported, permit: Permit) -> None:
        """Only that very object. If it was not active, then only while it is still as read."""
        require([permit], [report.uid])
        version = None if report.phase is Phase.ACTIVE else report.version
        conditions = client.V1Preconditions(uid=report.uid, resource_version=version)
        options = client.V1DeleteOptions(preconditions=conditions)
        self._call(self._custom.delete_cluster_custom_object, *_SLICES, report.name, body=options)

    def mark(self, report: Reported, marks: dict[str, Any]) -> None:
        """A UID cannot be changed, so stating it makes it a precondition."""
        call, body = (
            self._custom.patch_cluster_custom_object,
            {"metadata": marks | {"uid": report.uid}},
        )
        self._call(call, *_SLICES, report.name, body, _content_type="application/merge-patch+json")

    def _pages(self, call: Callable[..., Any], *arguments: str) -> Iterator[Any]:
        token = None
        while True:
            page = self._call(call, *arguments, limit=_PAGE, _continue=token)
            if not isinstance(items := dig(page, "items"), list):
                raise CallFailed("its answer is no list")
            yield from items
            if not (token := dig(page, "metadata", "continue")):
                return

    def _call(self, call: Callable[..., Any], *arguments: object, **options: object) -> Any:
        """Plain data: the client's own classes would take longer to build than all our work."""
        try:
            answer = call(*arguments, **options, _preload_content=False, _request_timeout=_SECONDS)
            body = _parsed(answer.data)
        except CallFailed:
            raise
        except Exception as error:  # of many kinds, and its text may quote a header
            raise self._failure(error) from None
        if body is None:
            raise CallFailed("its answer was cut short")
        return body

    def _failure(self, error: Exception) -> CallFailed:
        if isinstance(error, client.ApiException) and error.status:
            mend = "is the Slice resource installed?" if error.status == 404 else "no reason given"
            message = str(dig(_parsed(error.body), "message") or mend)
            return Refused(error.status, self._settings.without_secrets(message)[:300])
        is_unsent = isinstance(error, urllib3.exceptions.NewConnectionError)
        cause = "cannot connect" if is_unsent else f"the call broke off ({type(error).__name__})"
        server = re.sub("//.*@", "//", self.server)  # a URL may hold a password
        return CallFailed(f"{cause}; check {server}", is_harmless=is_unsent)


def _parsed(data: str | bytes | None) -> Any:
    try:
        return json.loads(data or "")
    except ValueError:
        return None
