"""A loopback proxy that can cut its connections, or lose one reply."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, target_port):
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._open = set()
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self.lose_reply_to = None
        """The next request holding these bytes is passed on, and its reply is not."""
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        for end in list(self._open):
            _shut(end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _shut(self._listener)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[near], daemon=True).start()

    def _serve(self, near):
        doomed = threading.Event()

        def pass_request(data):
            if self.lose_reply_to and self.lose_reply_to in data:
                self.lose_reply_to = None
                doomed.set()
            return True

        with near, suppress(OSError), socket.create_connection(self._target) as far:
            self._open |= {near, far}
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=_pump, args=[far, near, lambda _: not doomed.is_set()])
            back.start()
            _pump(near, far, pass_request)
            back.join()
            self._open -= {near, far}


def _pump(source, target, lets_through):
    with suppress(OSError):
        while (data := source.recv(1 << 20)) and lets_through(data):
            target.sendall(data)
    _shut(source)
    _shut(target)


def _shut(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
