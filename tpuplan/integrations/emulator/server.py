"""Every switch of a fleet at http://127.0.0.1:PORT/POD/SWITCH, for either driver."""

import json
import sys
import threading
import time
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, Self
from urllib.parse import unquote

from tpuplan.integrations.emulator.device import Answer, Device, Lie
from tpuplan.integrations.emulator.incidents import GREETING, PATH, Incident, stage
from tpuplan.integrations.polatis import emulated as polatis
from tpuplan.integrations.sonic import emulated as sonic
from tpuplan.model.circuit import SwitchKey
from tpuplan.model.problem import TpuplanError

_MOST_BYTES = 1 << 22


class Emulator(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(
        self, devices: Mapping[SwitchKey, Device], port: int = 0, delay: float = 0
    ) -> None:
        self.devices, self.delay = devices, delay
        self.open_connections = self.most_connections = 0
        self._counting = threading.Lock()
        super().__init__(("127.0.0.1", port), _Handler)

    @property
    def url(self) -> str:
        """As a pod's `control` takes it."""
        return f"http://127.0.0.1:{self.server_address[1]}/{{pod}}/{{switch}}"

    def fail(self, *switches: str) -> None:
        """They stop answering, and keep their light. A pod's name stands for all its switches."""
        stage(Incident(fail=switches), self.devices)

    def mend(self, *switches: str) -> None:
        """They lose every fault. Circuits that a reboot took do not come back."""
        stage(Incident(mend=switches), self.devices)

    def empty(self, *switches: str) -> None:
        """They reboot, and come back with no circuit."""
        stage(Incident(empty=switches), self.devices)

    def falsify(self, *switches: str, lie: str = Lie.NO_STATUS, reads: int | None = None) -> None:
        """Their light stays and their readings lie, until mended or for the next `reads`."""
        stage(Incident(falsify=switches, lie=lie, reads=reads), self.devices)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # without HTTPServer's look-up of this machine's name

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that goes away is no news."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def count(self, change: int) -> None:
        with self._counting:
            self.open_connections += change
            self.most_connections = max(self.most_connections, self.open_connections)

    def answer(
        self, key: SwitchKey, method: str, path: str, body: Any, accept: str
    ) -> Answer | None:
        """None drops the connection, as a dead switch does."""
        if not (device := self.devices.get(key)):
            return Answer(404)
        if device.is_dead:
            return None
        with device.lock:
            call = device, method, path, body, accept
            return sonic.answer(*call) or polatis.answer(*call) or Answer(404)

    def obey(self, method: str, body: Any) -> Answer:
        """Only a PUT stages anything, as a web page cannot send one to another site."""
        if method != "PUT":
            return Answer(200, GREETING)
        try:
            return Answer(200, stage(Incident(**body), self.devices))
        except TpuplanError as error:
            problem = error.problems[0]
            return Answer(400, {"code": problem.code, "message": problem.message})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Emulator

    def handle(self) -> None:
        self.server.count(+1)
        try:
            super().handle()
        finally:
            self.server.count(-1)

    def respond(self) -> None:
        try:
            length = int(self.headers.get("Content-Length", 0))
            data = self.rfile.read(min(max(length, 0), _MOST_BYTES))
            answer = self._answer(json.loads(data) if data else None)
        except (ValueError, KeyError, TypeError, AttributeError):
            answer = Answer(400)
        if answer is None:
            self.close_connection = True
            return
        text = answer.body if isinstance(answer.body, str | None) else json.dumps(answer.body)
        content = (text or "").encode()
        self.send_response(answer.status)
        kind = "xml" if content.startswith(b"<") else "json"
        self.send_header("Content-Type", f"application/yang-data+{kind}")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def _answer(self, body: Any) -> Answer | None:
        if self.path == PATH:
            return self.server.obey(self.command, body)
        time.sleep(self.server.delay)
        _, pod, switch, path = self.path.split("/", 3)
        accept = self.headers.get("Accept", "")
        return self.server.answer((unquote(pod), switch), self.command, f"/{path}", body, accept)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond

    def log_message(self, format: str, *args: Any) -> None:
        pass
