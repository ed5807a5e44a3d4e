"""A primary, its replicas and three Sentinels, as real processes on loopback."""

import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

import redis

from tests.support.processes import RedisServer, eventually, free_port, redis_binary
from tests.support.proxy import Proxy, _pump

SERVICE = "log"
# Sentinel's own pace would spend ten seconds on finding replicas, and eight on demoting a primary.
_QUICK = {"info-period": 200, "ping-period": 200, "ask-period": 200, "publish-period": 200}
_GREETINGS = {b"REPLCONF": "replicas", b"sentinel-": "sentinels"}


class Network(Proxy):
    """The way to one server. It can drop all that passes between it and one kind of peer."""

    def __init__(self, target_port):
        self._dropped, self._broken = set(), set()
        super().__init__(target_port)
        self.port = self._listener.getsockname()[1]

    def cut_off(self, *peers):
        """Drop the traffic of "replicas", "sentinels" or "clients", and close nothing."""
        self._dropped |= set(peers)

    def heal(self):
        self._dropped = set()
        while self._broken:
            with suppress(OSError):
                self._broken.pop().shutdown(socket.SHUT_RDWR)

    def _serve(self, near):
        peer = "clients"

        def passes(data):
            nonlocal peer
            peer = next((name for word, name in _GREETINGS.items() if word in data[:200]), peer)
            if peer in self._dropped:
                self._broken.add(near)
            return near not in self._broken

        def pump(source, target):
            # What is dropped is still read, so that neither end can tell.
            _pump(source, _Filter(target, passes), lambda _: True)

        with near, suppress(OSError), socket.create_connection(self._target) as far:
            self._open |= {near, far}
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=pump, args=[far, near])
            back.start()
            pump(near, far)
            back.join()
            self._open -= {near, far}


class _Filter:
    def __init__(self, end, passes):
        self._end, self._passes, self.shutdown = end, passes, end.shutdown

    def sendall(self, data):
        if self._passes(data):
            self._end.sendall(data)


class Node(RedisServer):
    """A server that its peers and clients know only by the address of its `network`."""

    def __init__(self, folder, *options, password=None):
        at_once = ("--repl-diskless-sync-delay", "0", "--masterauth", password or "")
        super().__init__(folder, *at_once, *options, password=password)
        self.network = Network(self.port)
        self.command += ["--replica-announce-port", str(self.network.port)]
        self.command += ["--logfile", "server.log"]

    def follow(self, primary):
        self.redis.replicaof("127.0.0.1", primary.network.port)

    def is_in_sync_with(self, primary):
        with suppress(redis.ConnectionError):
            info = self.redis.info("replication")
            link = info.get("master_port"), info.get("master_link_status")
            return link == (primary.network.port, "up")
        return False

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def __exit__(self, *_):
        super().__exit__()
        self.network.__exit__()


class SentinelProcess:
    def __init__(self, folder, lines, password=None):
        folder.mkdir(parents=True)
        self.port, self._file = free_port(), folder / "sentinel.conf"
        lines = [f"port {self.port}", "bind 127.0.0.1", f"dir {folder}", *lines]
        lines += ["logfile sentinel.log", *([f"requirepass {password}"] if password else [])]
        self._file.write_text("\n".join(lines) + "\n")
        self.redis = redis.Redis.from_url(
            f"redis://127.0.0.1:{self.port}", password=password, protocol=2
        )

    def ask(self, *words):
        return self.redis.execute_command("SENTINEL", *words)

    def primary_port(self):
        return int(self.ask("GET-MASTER-ADDR-BY-NAME", SERVICE)[1])

    def is_ready(self, replicas):
        """Whether it knows the other two Sentinels, and could promote any of these replicas."""
        state = self.redis.sentinel_master(SERVICE)
        sound = {
            each["port"]
            for each in self.redis.sentinel_slaves(SERVICE)
            if each["flags"] == "slave" and each.get("master-link-status") == "ok"
        }
        is_calm = state["flags"] == "master" and state["num-other-sentinels"] == 2
        return is_calm and sound >= {each.network.port for each in replicas}

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.redis.ping()

    def __enter__(self):
        self.process = subprocess.Popen([redis_binary(), self._file, "--sentinel"])
        eventually(self._answers)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.redis.close()


class ReplicaSet(ExitStack):
    def __init__(self, folder, replicas, password=None, sentinel_password=None, quick=True):
        super().__init__()
        with ExitStack() as stack:
            self.nodes = [
                stack.enter_context(Node(folder / f"node{n}", password=password))
                for n in range(1 + replicas)
            ]
            first, *others = self.nodes
            for node in others:
                node.follow(first)
            eventually(lambda: all(node.is_in_sync_with(first) for node in others))
            lines = [
                f"sentinel monitor {SERVICE} 127.0.0.1 {first.network.port} 2",
                f"sentinel down-after-milliseconds {SERVICE} 1000",
                f"sentinel failover-timeout {SERVICE} {2000 if quick else 10000}",
                *([f"sentinel auth-pass {SERVICE} {password}"] if password else []),
            ]
            self.sentinels = [
                stack.enter_context(
                    SentinelProcess(folder / f"sentinel{n}", lines, sentinel_password)
                )
                for n in range(3)
            ]
            for sentinel in self.sentinels:
                # A busy machine makes a Sentinel distrust its clock, by default for 30 s.
                pace = (_QUICK if quick else {}) | {"tilt-period": 1000}
                sentinel.ask("DEBUG", *(word for pair in pace.items() for word in pair))
            self.hosts = ",".join(f"127.0.0.1:{each.port}" for each in self.sentinels)
            self.url = (
                f"redis+sentinel://{f':{password}@' if password else ''}{self.hosts}/{SERVICE}"
            )
            self.await_calm()
            self.push(stack.pop_all())

    def primary(self):
        """Return the node that most Sentinels name."""
        port = sorted(each.primary_port() for each in self.sentinels)[1]
        return next((node for node in self.nodes if node.network.port == port), None)

    def await_failover(self, old):
        """Return the new primary, once the Sentinels have replaced `old`."""
        return eventually(lambda: (new := self.primary()) is not old and new, 90)

    def await_calm(self):
        """Return once every running node follows one primary, and the Sentinels know it."""

        def is_calm():
            primary = self.primary()
            others = [n for n in self.nodes if n is not primary and n.process.poll() is None]
            return all(node.is_in_sync_with(primary) for node in others) and all(
                each.primary_port() == primary.network.port and each.is_ready(others)
                for each in self.sentinels
            )

        eventually(is_calm, 120)
