"""A kubeconfig's credentials: sent as `kubectl` sends them, and never shown."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from kubernetes import client

from tpuplan.integrations.driver import CallFailed


class Settings(client.Configuration):
    def get_api_key_with_prefix(self, identifier: str, alias: str | None = None) -> str | None:
        """The client asks before each call, and a plugin may then give a new token."""
        with plugin_errors_raised():
            header = super().get_api_key_with_prefix(identifier, alias)
        if header is None:
            return None
        scheme, _, token = header.partition(" ")
        if not re.fullmatch("[ -~]+", token := token.strip(" \t\r\n\ufeff")):
            message = "its token is not one line of ASCII; mend the kubeconfig's user or token file"
            raise CallFailed(message, is_final=True, is_harmless=True)
        return f"{scheme} {token}"

    def without_secrets(self, text: str) -> str:
        """A server, or a proxy before it, may echo what it was sent."""
        for header in self.api_key.values():
            for secret in header.split()[1:]:
                text = text.replace(secret, "(hidden)")
        return text


@contextmanager
def plugin_errors_raised() -> Iterator[None]:
    """The client would log all that a failed plugin printed, and go on with no credentials."""

    def refuse(record: logging.LogRecord) -> bool:
        if record.module == "kube_config" and record.levelno >= logging.ERROR:
            message = "its credential plugin failed; `kubectl get nodes` in that context says why"
            raise CallFailed(message, is_final=True, is_harmless=True) from None
        return True

    logging.getLogger().addFilter(refuse)
    try:
        yield
    finally:
        logging.getLogger().removeFilter(refuse)
