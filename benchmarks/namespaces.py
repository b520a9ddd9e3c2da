"""Network namespaces with delay and loss between them. Only for a process that has a network namespace of its own."""

import collections
import contextlib
import fcntl
import os
import random
import select
import socket
import struct
import threading
import time

from programs import output_of, program

TUNSETIFF = 0x400454CA
TUN_WITHOUT_HEADERS = 0x1001


class Network:
    """Machine N has two addresses. At 10.1.0.N the others reach it by way of this class, a packet at a time, so TCP really has to
    resend. At 10.2.N.2 the calling process reaches it directly."""

    def __init__(self, stack: contextlib.ExitStack, count: int, delay: float, loss: float) -> None:
        self.delay, self.loss = delay, loss
        self.carried = self.lost = 0
        self.prefixes: dict[int, list[str]] = {}
        self.tunnels: dict[bytes, int] = {}
        for number in range(1, count + 1):
            self.add_machine(stack, number)
        self.is_over = False
        carrier = threading.Thread(target=self.carry)
        carrier.start()
        stack.callback(carrier.join)
        stack.callback(setattr, self, "is_over", True)

    def add_machine(self, stack: contextlib.ExitStack, number: int) -> None:
        holder = stack.enter_context(program("unshare", "--net", "sh", "-c", "echo ready && exec sleep 600"))
        holder.expect("(ready)")
        pid = holder.process.pid
        inside = self.prefixes[number] = ["nsenter", f"--net=/proc/{pid}/ns/net"]
        tunnel = self.tunnels[socket.inet_aton(f"10.1.0.{number}")] = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
        fcntl.ioctl(tunnel, TUNSETIFF, struct.pack("16sH", b"cluster", TUN_WITHOUT_HEADERS))
        for command in (f"link set cluster netns {pid}", f"link add name to{number} up type veth peer name players netns {pid}",
                        f"address add 10.2.{number}.1/24 dev to{number}"):
            output_of("ip", *command.split())
        for command in ("link set lo up", "link set cluster up txqueuelen 5000", f"address add 10.1.0.{number}/24 dev cluster", "link set players up",
                        f"address add 10.2.{number}.2/24 dev players", f"route add default via 10.2.{number}.1"):
            output_of(*inside, "ip", *command.split())

    def carry(self) -> None:
        dice = random.Random(1)
        on_their_way: collections.deque[tuple[float, bytes]] = collections.deque()
        while not self.is_over:
            wait = max(on_their_way[0][0] - time.monotonic(), 0) if on_their_way else 0.1
            for tunnel in select.select(list(self.tunnels.values()), [], [], wait)[0]:
                due = time.monotonic() + self.delay
                with contextlib.suppress(BlockingIOError):
                    while packet := os.read(tunnel, 2048):
                        if dice.random() < self.loss:
                            self.lost += 1
                        elif packet[16:20] in self.tunnels:
                            on_their_way.append((due, packet))
            now = time.monotonic()
            while on_their_way and on_their_way[0][0] <= now:
                packet = on_their_way.popleft()[1]
                os.write(self.tunnels[packet[16:20]], packet)
                self.carried += 1
