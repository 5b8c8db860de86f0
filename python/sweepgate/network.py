"""The closed network."""

import base64
import socket
import ssl
import sys
import threading
import types


class Network:
    """Leads every connection to a stand-in server on loopback, which has Sweepgate answer. No name is looked up."""

    def __init__(self, parent):
        self._parent = parent
        self._port = None
        self._starting = threading.Lock()
        self._targets = {}  # By the client's own port.
        self._carried_request = {}
        self._real_connect = socket.socket.connect
        socket.socket.connect = lambda client, address: self._connect(client, address)
        socket.socket.connect_ex = lambda client, address: self._connect(client, address) or 0
        socket.socket.sendto = lambda *_: self._block("udp:")
        socket.gethostbyname = socket.gethostbyname_ex = socket.gethostbyaddr = lambda host: self._block(f"dns:{host}")
        socket.getaddrinfo = lambda host, port, *_, **__: [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (host, port))]
        # A plain socket passes for a TLS one, so that replay needs no certificates.
        ssl.SSLContext.wrap_socket = lambda _, sock, *__, **___: self._mark_secure(sock)
        socket.socket.getpeercert = lambda client, *_, **__: {"subjectAltName": [("DNS", self._target(client).host)]}
        socket.socket.selected_alpn_protocol = lambda _: None
        socket.socket.version = lambda _: "TLSv1.3"

    def take_blocked(self):
        """What was connected to since the last call, and never sent an HTTP request."""
        taken, self._carried_request = self._carried_request, {}
        return [url for url, carried in taken.items() if not carried]

    def _block(self, url):
        self._carried_request[url] = False
        raise ConnectionRefusedError(f"Sweepgate: the network is closed, so {url} cannot be reached")

    def _target(self, client):
        return self._targets[client.getsockname()[1]]

    def _mark_secure(self, client):
        if client.getsockname()[1] in self._targets:
            self._target(client).scheme = "https"
        return client

    def _connect(self, client, address):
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

    def _listen(self):
        import http.server
        import socketserver

        network = self

        class Handler(http.server.BaseHTTPRequestHandler):
            timeout = 2  # A client of a protocol in which the server speaks first would wait for ever.

            def do_GET(self):
                network._serve(self)

            do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

            def log_message(self, *_):
                pass

        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server.server_address[1]

    def _serve(self, handler):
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
