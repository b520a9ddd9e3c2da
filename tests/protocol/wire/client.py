"""The connection."""

import os
import struct
import time

import enet

from . import tables
from .bits import Bits
from .game import FOREGROUND
from .inputs import input_message
from .sealing import Handshake
from .world import World

FIRST_MOVE = 40000


def split_packet(packet):
    bits = Bits(packet)
    while bits.has_bytes():
        channel, is_last = 2 + bits.take(2), bits.take(1)
        yield channel, bits.take_bytes(None if is_last else bits.take(13))


class Client:
    def __init__(self, port, token="", loses=lambda: False, resumes=None):
        """`loses` is asked whether to ignore each unreliable message. `resumes` is the client whose player this one takes over."""
        self.host = enet.Host(None, 1, 6, 0, 0)
        self.peer = self.host.connect(enet.Address(b"127.0.0.1", port), 6)
        self.token, self.loses = token, loses
        self.handshake, self.seals = Handshake(), None
        self.server_key = self.reason = None
        self.world = resumes.world.successor() if resumes else World()
        self.opened, self.sent = [], []
        self.move, self.moves = (0, 0, 0, 0), []
        self.next_input = self.requests = 0

    def send(self, channel, message):
        sealed = self.seals.seal(channel, message) if self.seals else message
        self.sent.append((channel, message))
        self.peer.send(channel, enet.Packet(sealed, enet.PACKET_FLAG_UNSEQUENCED if channel else enet.PACKET_FLAG_RELIABLE))

    def poll(self):
        event = self.host.service(2)
        if event.type == enet.EVENT_TYPE_CONNECT:
            self.send(0, self.handshake.greeting)
        elif event.type == enet.EVENT_TYPE_DISCONNECT:
            self.reason = event.data
        elif event.type == enet.EVENT_TYPE_RECEIVE:
            self.receive(event.channelID, event.packet.data)
        if (self.world.levels or self.world.marks.mask) and self.reason is None and time.monotonic() >= self.next_input:
            self.next_input = time.monotonic() + 1 / 60
            self.send_input()

    def receive(self, channel, data):
        if self.seals is None:
            self.server_key, self.seals = self.handshake.finish(data)
            self.send(0, self.make_resume() if self.world.game else tables.hello(self.token))
        elif channel == 0 or not self.loses():
            opened = self.seals.open(channel, data)
            was_welcomed = self.world.game is not None
            for message in split_packet(opened) if channel == 2 else [(channel, opened)]:
                self.opened.append(message)
                self.world.receive(*message)
            if self.world.game and not was_welcomed:
                self.send(0, tables.enter_world())

    def make_resume(self):
        shown, self.world.ticket = self.world.ticket, os.urandom(32)
        return tables.resume(self.world.player, shown, self.world.ticket, self.world.kept)

    def send_input(self):
        if self.world.messages["Correction"]:
            self.moves.append(self.move)
        newest = FIRST_MOVE + len(self.moves) if self.moves else 0
        receipts = [level.receipts for level in reversed(self.world.levels)] if self.world.levels else 3 * [self.world.marks]
        received = self.host.totalReceivedData + 28 * self.host.totalReceivedPackets
        self.send(1, input_message(receipts, received, self.world.stream_bytes, self.moves[-6:], newest, self.world.possession))

    def cast(self, ability):
        self.requests += 1
        self.send(0, tables.ability_request(self.requests, self.world.game.abilities.index(ability), self.world.levels[FOREGROUND].newest))

    def call(self, actor, rpc, *texts):
        index = [name for name, _ in self.world.types[actor].rpcs].index(rpc)
        self.send(0, tables.call(actor, index, b"".join(struct.pack("<H", len(text.encode())) + text.encode() for text in texts)))

    def leave(self):
        self.peer.disconnect(1)
        self.host.flush()
