"""Lines between a client and a server on loopback, which a test can cut or stall."""

import selectors
import socket
import threading


class Relay:
    """Its thread calls `serve` for each socket that can be read."""

    def __init__(self, case, kind, port):
        self.server = ("127.0.0.1", port)
        self.front = socket.socket(type=kind)
        self.front.bind(("127.0.0.1", 0))
        self.port = self.front.getsockname()[1]
        self.selector = selectors.DefaultSelector()
        self.lock = threading.Lock()
        self.flowing = threading.Event()
        self.flowing.set()
        self.is_over = False
        self.thread = threading.Thread(target=self.run)
        case.addCleanup(self.end)

    def start(self):
        self.selector.register(self.front, selectors.EVENT_READ)
        self.thread.start()

    def run(self):
        while self.flowing.wait() and not self.is_over:
            ready = self.selector.select(0.02)
            with self.lock:
                for key, _ in ready:
                    try:
                        self.serve(key.fileobj, key.data)
                    except OSError:
                        pass

    def cut(self):
        """Whatever the client sends from now on reaches the server from another port."""
        with self.lock:
            for key in list(self.selector.get_map().values()):
                if key.fileobj is not self.front:
                    self.drop(key.fileobj)

    def drop(self, end):
        if end.fileno() >= 0:
            self.selector.unregister(end)
            end.close()

    def end(self):
        self.is_over = True
        self.flowing.set()
        self.thread.join()
        self.cut()
        self.front.close()
        self.selector.close()


class UdpRelay(Relay):
    def __init__(self, case, port):
        super().__init__(case, socket.SOCK_DGRAM, port)
        self.address = f"127.0.0.1:{self.port}"
        self.back = None
        self.start()

    def serve(self, ready, client):
        if ready is not self.front:
            self.front.sendto(ready.recv(2048), client)
            return
        datagram, client = self.front.recvfrom(2048)
        if self.back is None or self.back.fileno() < 0:
            self.back = socket.socket(type=socket.SOCK_DGRAM)
            self.back.connect(self.server)
            self.selector.register(self.back, selectors.EVENT_READ, client)
        self.back.send(datagram)


class TcpRelay(Relay):
    """While `flowing` is clear, the kernel's buffers take all that is sent, as a proxy's would."""

    def __init__(self, case, port):
        super().__init__(case, socket.SOCK_STREAM, port)
        self.address = f"ws://127.0.0.1:{self.port}"
        self.front.listen()
        self.start()

    def serve(self, ready, other):
        if ready is self.front:
            ends = [self.front.accept()[0], socket.create_connection(self.server)]
            for end, other in zip(ends, reversed(ends)):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.selector.register(end, selectors.EVENT_READ, other)
            return
        try:
            data = ready.recv(1 << 16)
            other.sendall(data)
        except OSError:
            data = b""
        if not data:
            self.drop(ready)
            self.drop(other)
