"""The closed network."""

from __future__ import annotations

import base64
import os
import socket
import ssl
import sys
import threading
import types
from typing import Any, NoReturn

from .parent import Parent


class Network:
    """Leads every connection to a stand-in server on loopback, which has Sweepgate answer. No name is looked up."""

    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._port = 0
        self._starting = threading.Lock()
        self._targets: dict[int, types.SimpleNamespace] = {}  # By the client's own port.
        self._carried_request: dict[str, bool] = {}
        self._real_connect = socket.socket.connect
        setattr(socket.socket, "connect", lambda client, address: self._connect(client, address))
        setattr(socket.socket, "connect_ex", lambda client, address: self._connect(client, address) or 0)
        setattr(socket.socket, "sendto", lambda *_: self._block("udp:"))
        for name in ("gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
            setattr(socket, name, lambda host: self._block(f"dns:{host}"))
        over_tcp = (socket.AF_INET, socket.SOCK_STREAM, 6, "")
        setattr(socket, "getaddrinfo", lambda host, port, *_, **__: [(*over_tcp, (host, port))])
        # A plain socket passes for a TLS one, so that replay needs no certificates.
        setattr(ssl.SSLContext, "wrap_socket", lambda _, sock, *__, **___: self._mark_secure(sock))
        setattr(socket.socket, "getpeercert", lambda client, *_, **__: self._certificate(client))
        setattr(socket.socket, "selected_alpn_protocol", lambda _: None)
        setattr(socket.socket, "version", lambda _: "TLSv1.3")
        # Where there is no namespace, this keeps libcurl and subprocesses from the live site. `os.environ` lacks it.
        for name in ("http_proxy", "https_proxy"):
            os.putenv(name, "http://127.0.0.1:9")

    def take_blocked(self) -> list[str]:
        """What was connected to since the last call, and never sent an HTTP request."""
        taken, self._carried_request = self._carried_request, {}
        return [url for url, carried in taken.items() if not carried]

    def _block(self, url: str) -> NoReturn:
        self._carried_request[url] = False
        raise ConnectionRefusedError(f"Sweepgate: the network is closed, so {url} cannot be reached")

    def _certificate(self, client: socket.socket) -> dict[str, Any]:
        return {"subjectAltName": [("DNS", self._target(client).host)]}

    def _target(self, client: socket.socket) -> types.SimpleNamespace:
        return self._targets[client.getsockname()[1]]

    def _mark_secure(self, client: socket.socket) -> socket.socket:
        if client.getsockname()[1] in self._targets:
            self._target(client).scheme = "https"
        return client

    def _connect(self, client: socket.socket, address: Any) -> Any:
        if sys._getframe(2).f_code.co_name.endswith("socketpair"):  # How Windows makes asyncio's own pipe.
            return self._real_connect(client, address)
        if not isinstance(address, tuple):
            self._block(f"unix:{address}")
        url = f"tcp://{address[0]}:{address[1]}"
        if client.family != socket.AF_INET or client.type != socket.SOCK_STREAM:
            self._block(url)
        self._carried_request.setdefault(url, False)
        with self._starting:
            self._port = self._port or self._listen()
        if client.getsockname()[1] == 0:
            client.bind(("127.0.0.1", 0))
        self._targets[client.getsockname()[1]] = types.SimpleNamespace(url=url, host=address[0], scheme="http")
        return self._real_connect(client, ("127.0.0.1", self._port))

    def _listen(self) -> int:
        import http.server
        import socketserver

        network = self

        class Handler(http.server.BaseHTTPRequestHandler):
            timeout = 2  # A client of a protocol in which the server speaks first would wait for ever.

            def do_GET(self) -> None:
                network._serve(self)

            do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

            def log_message(self, *_: Any) -> None:
                pass

        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server.server_address[1]

    def _serve(self, handler: Any) -> None:
        target = self._targets[handler.client_address[1]]
        headers = {name.lower(): value for name, value in handler.headers.items()}
        if "transfer-encoding" in headers:
            return  # A streamed body is not replayed, and so is reported as blocked.
        self._carried_request[target.url] = True
        body = handler.rfile.read(int(headers.get("content-length", 0)))
        origin = f"{target.scheme}://{headers.get('host', target.host)}"
        url = origin + handler.path if handler.path.startswith("/") else handler.path
        request = {"method": handler.command, "url": url, "headers": headers, "body": base64.b64encode(body).decode()}
        answer = self._parent.ask(request)
        if "error" in answer:
            return
        content = base64.b64decode(answer["body"])
        handler.send_response_only(answer["status"])
        for name, value in {**answer["headers"], "content-length": str(len(content))}.items():
            for line in value.split("\n"):
                handler.send_header(name, line.encode().decode("latin-1"))
        handler.end_headers()
        handler.wfile.write(content)
