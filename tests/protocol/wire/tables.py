"""The FlatBuffers messages. Fields go by their places in the schemas, so this pins those too."""

import struct

import flatbuffers
from flatbuffers.table import Table

SERVER_BODIES = """None Welcome WorldBegin Roster Ready Spawns Destroys Ownership Codes Edits Call CallRefused Correction Pacing
                   AbilityState AbilityVerdict AbilityExecution AbilitySignal Cue ViewLimits
                   Ticket Resumed Possession Farewell Attachments Collider Launched LoadedMaps""".split()
HELLO, ENTER_WORLD, ABILITY_REQUEST, CALL, RESUME = 1, 2, 4, 8, 9


class Fields:
    def __init__(self, data, position=None):
        self.data = data
        self.view = Table(data, struct.unpack_from("<I", data)[0] if position is None else position)

    def offset(self, place):
        return self.view.Offset(4 + 2 * place)

    def record(self, place, layout):
        return struct.unpack_from("<" + layout, self.data, self.view.Pos + self.offset(place))

    def number(self, place, layout, default=0):
        return self.record(place, layout)[0] if self.offset(place) else default

    def table(self, place):
        return Fields(self.data, self.view.Indirect(self.view.Pos + self.offset(place)))

    def positions(self, place, size):
        offset = self.offset(place)
        return [self.view.Vector(offset) + size * i for i in range(self.view.VectorLen(offset))] if offset else []

    def blob(self, place):
        return self.view.String(self.view.Pos + self.offset(place)) if self.offset(place) else b""

    def text(self, place):
        return self.blob(place).decode()

    def texts(self, place):
        return [self.view.String(at).decode() for at in self.positions(place, 4)]

    def tables(self, place):
        return [Fields(self.data, self.view.Indirect(at)) for at in self.positions(place, 4)]

    def records(self, place, layout):
        return [struct.unpack_from("<" + layout, self.data, at) for at in self.positions(place, struct.calcsize("<" + layout))]


def read_server_message(data):
    root = Fields(data)
    kind = root.number(0, "B")
    return SERVER_BODIES[kind] if kind < len(SERVER_BODIES) else "None", root.table(1)


def client_message(kind, build_body):
    out = flatbuffers.Builder(64)
    body = build_body(out)
    out.StartObject(2)
    out.PrependUint8Slot(0, kind, 0)
    out.PrependUOffsetTRelativeSlot(1, body, 0)
    out.Finish(out.EndObject())
    return bytes(out.Output())


def hello(token):
    def build(out):
        text = out.CreateByteVector(token.encode())
        out.StartObject(1)
        out.PrependUOffsetTRelativeSlot(0, text, 0)
        return out.EndObject()
    return client_message(HELLO, build)


def enter_world():
    return client_message(ENTER_WORLD, lambda out: out.StartObject(0) or out.EndObject())


def resume(player, ticket, renewal, kept):
    def build(out):
        tickets = [out.CreateByteVector(key) for key in (ticket, renewal)]
        out.StartObject(4)
        out.PrependUint64Slot(0, player, 0)
        out.PrependUOffsetTRelativeSlot(1, tickets[0], 0)
        out.PrependUOffsetTRelativeSlot(2, tickets[1], 0)
        out.PrependUint32Slot(3, kept, 0)
        return out.EndObject()
    return client_message(RESUME, build)


def ability_request(number, ability, frame):
    def build(out):
        out.StartObject(3)
        out.PrependUint32Slot(0, number, 0)
        out.PrependUint16Slot(1, ability, 0)
        out.PrependInt64Slot(2, frame, 0)
        return out.EndObject()
    return client_message(ABILITY_REQUEST, build)


def call(actor, rpc, arguments):
    def build(out):
        packed = out.CreateByteVector(arguments)
        out.StartObject(3)
        out.PrependUint32Slot(0, actor, 0)
        out.PrependUint16Slot(1, rpc, 0)
        out.PrependUOffsetTRelativeSlot(2, packed, 0)
        return out.EndObject()
    return client_message(CALL, build)
