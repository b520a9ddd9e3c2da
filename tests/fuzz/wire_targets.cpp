// A sequence of messages is records of a head byte, a length in two bytes and that many bytes. The head's low
// three bits choose the channel, and the next two how many frames pass after the message.
#include <functional>
#include <stdexcept>
#include <tuple>

#include "common/base/text.h"
#include "protocol/messages/stream_framing.h"
#include "protocol/transport/enet/enet_datagram.h"
#include "protocol/transport/state_packet.h"
#include "server/config/game_files/game_loader.h"
#include "tests/fuzz/targets.h"
#include "tools/harness/harness.h"

namespace throng {
namespace {

constexpr int kMaxFrames = 120;

// The real ticket is random, and takes the place of these bytes in an input.
constexpr Key kTicketMark{'t', 'i', 'c', 'k', 'e', 't'};

Bytes AsBytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
std::string AsText(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

const GameContent& FuzzedGame() {
  static const GameContent content = *LoadGame(THRONG_SOURCE_DIR "/tests/simulation/game");
  return content;
}

std::string RecordOf(Channel channel, Bytes message, int frames = 1) {
  std::string record(1, static_cast<char>(IndexOf(channel) | frames << 3));
  AppendCount(record, message.size());
  return record + AsText(message);
}

void Replay(std::string_view records, Transport& sender, const std::function<void()>& step) {
  for (int frames = 0; !records.empty() && frames < kMaxFrames;) {
    const auto head = static_cast<uint8_t>(records.front());
    records.remove_prefix(1);
    const size_t size = TakeCount(records).value_or(0);
    const auto channel = static_cast<Channel>((head & 7) % kChannelCount);
    const std::string_view message = records.substr(0, size);
    records.remove_prefix(message.size());
    if (channel == Channel::kEvents || FitsPacket(0, size)) sender.Send({}, channel, AsBytes(message));
    for (int i = head >> 3 & 3; i > 0; --i, ++frames) step();
  }
  step();
}

// The real server, and one peer that has made its handshake.
struct Visit {
  Visit() {
    peer.Connect(Harness::kAddress);
    while (!is_connected) Step();
  }

  static HarnessOptions Options() {
    HarnessOptions options;
    options.server.views = {4, 8, 2000, 10, 20, 4, 2};
    options.server.scripts.settings = {false};
    return options;
  }

  void Step() {
    peer.Flush();
    harness.Step([] {});
    peer.Receive(harness.Now());
    while (const std::optional<TransportEvent> event = peer.Poll()) {
      is_connected |= event->kind == TransportEvent::Kind::kConnected;
      if (event->kind == TransportEvent::Kind::kReceived) hear(event->channel, event->bytes);
    }
  }

  Link link;
  Harness harness{FuzzedGame(), Options()};
  SealedTransport peer{harness.Network().Open(link)};
  bool is_connected = false;
  std::function<void(Channel, Bytes)> hear = [](Channel, Bytes) {};
};

void FuzzConnection(std::string_view bytes) {
  Visit visit;
  Replay(bytes, visit.peer, [&] { visit.Step(); });
}

// Joins, and then says one thing of each kind.
std::vector<std::string> ConnectionSeeds() {
  const GameDefinition& game = FuzzedGame().definition;
  const auto say = [](const ClientMessage& message, int frames = 1) {
    return RecordOf(Channel::kEvents, EncodeClientMessage(message), frames);
  };
  const std::string join = say(message::Hello{}) + say(message::EnterWorld{}, 3);

  Visit visit;
  Replay(join, visit.peer, [&] { visit.Step(); });
  ActorId pawn;
  for (const ActorId actor : visit.harness.GetWorld().Actors())
    pawn = visit.harness.GetWorld().OwnerOf(actor) ? actor : pawn;
  const ActorId other = visit.harness.GetWorld().Actors().front();

  const ActorType& type = game.Type(game.pawn_type);
  message::Edits edits;
  for (size_t i = 0; i < type.properties.size(); ++i) {
    const PropertyDefinition& property = type.properties[i];
    const Edit edit =
        property.IsArray() ? *MakeEdit(property, 3, int64_t{1}) : Edit::Whole(property, property.initial);
    edits.edits.push_back({pawn, static_cast<PropertyId>(i), PackEdit(property, edit)});
  }
  const auto call = [&](std::string_view name) {
    const RpcId rpc = type.FindRpc(name).value();
    return message::Call{pawn, rpc, *PackArguments(type.Rpc(rpc), {})};
  };
  const auto cast = [&](uint32_t number, std::string_view name, const TargetHandle& target) {
    const AbilityId id = game.FindAbility(name).value();
    return AbilityRequest{number,
                          id,
                          {8},
                          {},
                          1,
                          std::chrono::milliseconds(350),
                          target,
                          *Store(game.Ability(id).parameters, Record{}),
                          true,
                          1,
                          FirstKeyOfRequest(1)};
  };
  AbilityRequest branch = cast(2, "Swing", {});
  branch.kind = AbilityRequest::Kind::kJumpToSection;
  message::Input input{
      {{{6, 3}, {6, 3}, {6, 3}}, 9, 500}, 6, kMaxMovesPerInput, {}, Duration{1}, PoseClaim{}};
  input.moves.fill({9000, -9000, 100, true});
  input.requests = {{3, cast(1, "Swing", {})}, {4, branch}};
  const std::string moves = RecordOf(Channel::kInput, StateEncoder().Encode(input), 3);

  return {
      join + say(edits) + say(call("Say")) + RecordOf(Channel::kCalls, EncodeClientMessage(call("Poke")), 3),
      join + moves + moves + moves,
      join + moves + say(cast(3, "Dash", TargetHandle::OfDirection({kUnitsPerMetre}))) +
          say(cast(4, "Hex", TargetHandle::OfActor(other)), 3) + say(cast(5, "Sprint", {}), 3) + moves,
      join + say(relevancy::SetCaps{{}, Caps{2, 2}}) + say(relevancy::SetPriority{other, Priority{1}}) +
          say(relevancy::PushOrigin{Vec3{9}}) + say(relevancy::RemoveOrigin{other}, 3)};
}

// A second connection says these things, while the first holds the server's only ticket.
void FuzzResume(std::string_view bytes) {
  Visit visit;
  message::Ticket ticket;
  StreamReader stream;
  visit.hear = [&](Channel channel, Bytes chunk) {
    if (channel != Channel::kEvents || ticket.player) return;
    stream.Read(chunk, [&](Bytes message) {
      const std::optional<ServerMessage> decoded = DecodeServerMessage(message);
      if (decoded && std::holds_alternative<message::Ticket>(*decoded))
        ticket = std::get<message::Ticket>(*decoded);
      return true;
    });
  };
  visit.peer.Send({}, Channel::kEvents, EncodeClientMessage(message::Hello{}));
  visit.peer.Send({}, Channel::kEvents, EncodeClientMessage(message::EnterWorld{}));
  SealedTransport second(visit.harness.Network().Open(visit.link));
  second.Connect(Harness::kAddress);
  const auto step = [&] {
    second.Flush();
    visit.Step();
    for (second.Receive(visit.harness.Now()); second.Poll();) {
    }
  };
  for (int trip = 0; trip < 4; ++trip) step();

  const bool shows_ticket = bytes.find(AsText(kTicketMark)) != std::string_view::npos;
  Replay(ReplaceAll(std::string(bytes), AsText(kTicketMark), AsText(ticket.ticket)), second, step);
  if (!ticket.player || (!shows_ticket && visit.harness.GetServer().GetSeats().Resumes() > 0))
    throw std::logic_error("a player resumed without its ticket");
}

std::vector<std::string> ResumeSeeds() {
  const auto show = [](std::vector<Key> tickets, uint32_t kept) {
    return RecordOf(Channel::kEvents,
                    EncodeClientMessage(message::Resume{{0, 0, 1}, std::move(tickets), {7}, kept}), 3);
  };
  const std::string later =
      RecordOf(Channel::kInput, StateEncoder().Encode(message::Input{}), 3) +
      RecordOf(Channel::kEvents, EncodeClientMessage(relevancy::PushOrigin{Vec3{9}}), 3);
  return {show({kTicketMark}, 0) + later, show({{1}, kTicketMark}, 9) + show({{7}}, 0),
          show({{1}, {2}}, 0) + later};
}

// The real library, playing against a server that says these things.
void FuzzClient(std::string_view bytes) {
  SimulatedNetwork network(1, {});
  SealedTransport server(network.Listen(1), KeyPair::Of({}));
  const Link link;
  ClientHost host(network.Open(link));
  Client& client = **host.Connect({.port = 1});
  const auto step = [&] {
    network.AdvanceTo(network.Now() + DurationOfFrames(1));
    server.Flush();
    host.Update(network.Now());
    for (server.Receive(network.Now()); server.Poll();) {
    }
    client.ForEachActor([&](const Actor& actor) {
      std::ignore = client.GetPose(actor.id);
      for (size_t i = 0; i < client.Game().Type(actor.type).properties.size(); ++i)
        client.Read(actor.id, static_cast<PropertyId>(i));
    });
    client.SetInput({.x = MoveInput::kFullTilt});
    std::ignore = client.ExecuteAbilityById(
        static_cast<AbilityId>(FrameAt(network.Now().time_since_epoch()).value % 8));
  };
  for (int trip = 0; trip < 3; ++trip) step();
  Replay(bytes, server, step);
}

// What the real server says to a peer that acknowledges it all, while another player fights.
std::vector<std::string> ClientSeeds() {
  Visit visit;
  std::string records;
  message::Input input{.ping = Duration{}};
  visit.hear = [&](Channel channel, Bytes bytes) {
    records += RecordOf(channel, bytes, channel == Channel::kForeground ? 1 : 0);
    for (const Level level : kLevels) {
      if (channel != kChannelOf[level] || DecodeFrameMark(bytes)) continue;
      input.receipt.levels[level].Add(level == Level::kBackground ? DecodeBackground(bytes).value().sequence
                                                                  : DecodeSnapshot(bytes).value().frame);
    }
    input.receipt.received += static_cast<uint32_t>(CostOnWire(bytes));
    if (channel == Channel::kEvents) input.receipt.stream += static_cast<uint32_t>(bytes.size());
  };

  Client& fighter = visit.harness.Join({}).client;
  visit.peer.Send({}, Channel::kEvents, EncodeClientMessage(message::Hello{}));
  visit.peer.Send({}, Channel::kEvents, EncodeClientMessage(message::EnterWorld{}));
  std::vector<std::string> seeds;
  for (int frame = 1; frame <= 48; ++frame) {
    if (frame > 3 && frame % 2 == 0) {
      input.move_count = 1;
      ++input.newest_move;
      visit.peer.Send({}, Channel::kInput, StateEncoder().Encode(input));
    }
    if (frame % 8 == 0) std::ignore = fighter.ExecuteAbility(frame % 16 == 0 ? "Dash" : "Swing");
    if (frame == 20)
      std::ignore = fighter.Call(
          fighter.Pawn(),
          FuzzedGame().definition.Type(FuzzedGame().definition.pawn_type).FindRpc("Say").value());
    visit.Step();
    if (frame % 16 == 0) seeds.push_back(records);
  }
  return seeds;
}

void FuzzHandshake(std::string_view bytes) {
  static const KeyPair identity = KeyPair::Of({1});
  static const KeyPair fresh = KeyPair::Of({2});
  static const Seals seals = AnswerGreeting(identity, fresh, MakeGreeting(fresh)).value().seals;
  static const std::vector<std::string> keys{"key"};

  AnswerGreeting(identity, fresh, AsBytes(bytes));
  ReadAnswer(fresh, AsBytes(bytes));
  ParseKey(bytes);
  std::vector<uint8_t> opened;
  for (const Channel channel : {Channel::kEvents, Channel::kInput})
    Seals(seals).Open(channel, AsBytes(bytes), opened);
  std::ignore = VerifyToken(bytes, keys, "throng", 5);
  std::ignore = VerifyToken(SignToken(bytes, keys[0]), keys, "throng", 5);
}

std::vector<std::string> HandshakeSeeds() {
  const std::vector<uint8_t> greeting = MakeGreeting(KeyPair::Of({2}));
  const std::string claims =
      R"({"sub":"a","aud":["throng"],"iat":1,"nbf":1,"exp":9.5,"jti":7,"more":{"list":[null,true,18446744073709551615]}})";
  return {AsText(greeting),
          AsText(AnswerGreeting(KeyPair::Of({1}), KeyPair::Of({3}), greeting).value().answer), claims,
          SignToken(claims, "key")};
}

// ENet reads no more than this at once.
void FuzzDatagram(std::string_view text) {
  const Bytes received = AsBytes(text.substr(0, 4096));
  std::vector<uint8_t> bytes(received.begin(), received.end());
  const std::optional<EnetDatagram> datagram = InspectDatagram(bytes, kMaxClientMessageBytes);
  if (!datagram) return;
  std::ignore = datagram->LeadOver(7);
  EnetInbox inbox;
  const size_t removed = datagram->MoveUnreliable({}, inbox);
  size_t moved = 0;
  while (const std::optional<TransportEvent> event = inbox.Take()) moved += AsText(event->bytes).size();
  if (moved > removed || removed > datagram->body.size()) throw std::logic_error("bytes came from nowhere");
}

// After a header with a time: an acknowledgement, an unreliable message and a reliable one; or a connect.
std::vector<std::string> DatagramSeeds() {
  using namespace std::string_literals;
  const std::string header = "\x80\x01\x00\x09"s;
  return {header + "\x01\x00\x00\x01\x00\x01\x00\x02"s + "\x49\x01\x00\x00\x00\x01\x00\x03one"s +
              "\x86\x00\x00\x08\x00\x03two"s,
          header + "\x82\xff\x00\x01"s + std::string(44, '\x7f')};
}

}  // namespace

FuzzTarget DatagramTarget() { return {"datagram", FuzzDatagram, DatagramSeeds}; }
FuzzTarget HandshakeTarget() { return {"handshake", FuzzHandshake, HandshakeSeeds}; }
FuzzTarget ConnectionTarget() { return {"connection", FuzzConnection, ConnectionSeeds}; }
FuzzTarget ResumeTarget() { return {"resume", FuzzResume, ResumeSeeds}; }
FuzzTarget ClientTarget() { return {"client", FuzzClient, ClientSeeds}; }

}  // namespace throng
