"""An HTTP server on the loopback address, whose answers a test scripts."""

import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    """`cut_at` drops the connection after so many bytes; `silent` never answers."""

    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None
    silent: bool = False


@dataclass
class Seen:
    path: str
    query: dict
    headers: dict


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        seen = Seen(url.path, dict(parse_qsl(url.query)), dict(self.headers))
        self.server.seen.append(seen)
        reply = self.server.answer(seen)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if reply.silent:
            self.server.closing.wait()
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: reply.cut_at])

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`answer` takes a request as `Seen`, and gives a `Reply` or its body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.seen, self.closing = f"http://127.0.0.1:{self.server_port}", [], threading.Event()
        self.answer = lambda _: Reply(status=404)

    def script(self, *replies):
        """Give these in turn, and the last one from then on."""
        queue = list(replies)
        self.answer = lambda _: queue.pop(0) if len(queue) > 1 else queue[0]


@contextmanager
def serve():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
