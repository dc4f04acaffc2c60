"""The server of `--metrics-port`."""

import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from wsgiref.simple_server import WSGIRequestHandler
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from tpuplan.model.problem import refusal
from tpuplan.views.metrics import Metrics


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(
    address: str, port: int, metrics: Metrics, is_alive: Callable[[], bool]
) -> Iterator[None]:
    """A blocker leaves it healthy, as a restart would mend none."""
    scrape = make_wsgi_app(metrics.registry)

    def answer(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] == "/metrics":
            return list(scrape(request, respond))
        status = "200 OK" if is_alive() else "503 Service Unavailable"
        status = status if request["PATH_INFO"] == "/healthz" else "404 Not Found"
        respond(status, [("Content-Type", "text/plain")])
        return [f"{status}\n".encode()]

    class Server(ThreadingWSGIServer):
        address_family = socket.AF_INET6 if ":" in address else socket.AF_INET

        def handle_error(self, *_: object) -> None:
            """A client that hangs up is not worth a traceback in the log."""

    try:
        server = Server((address, port), _QuietHandler)
    except (OSError, UnicodeError, TypeError) as error:
        cause = getattr(error, "strerror", None) or "that is no address"
        raise refusal("busy", f"cannot serve metrics on {address}, port {port}: {cause}") from None
    server.set_app(answer)
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
