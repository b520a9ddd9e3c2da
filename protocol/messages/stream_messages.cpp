#include "protocol/messages/stream_messages.h"

#include <stream_generated.h>

#include <algorithm>

#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "protocol/messages/ability_messages.h"
#include "protocol/messages/body_messages.h"
#include "protocol/messages/brief_messages.h"
#include "protocol/messages/flatbuffer_lists.h"
#include "protocol/messages/game_schema.h"
#include "protocol/messages/geometry_codec.h"
#include "protocol/messages/verify.h"

namespace throng {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

constexpr size_t kTypicalMessageBytes = 128;

// A table that is no copy of another takes 8 bytes or more.
flatbuffers::uoffset_t MostTablesIn(Bytes message) {
  return static_cast<flatbuffers::uoffset_t>(message.size() / 8);
}

auto Vector(FlatBufferBuilder& out, Bytes bytes) { return out.CreateVector(bytes.data(), bytes.size()); }
uint16_t Raw(auto id) { return static_cast<uint16_t>(id); }

uint64_t PackPlayer(PlayerId player) {
  const auto [shard, index, generation] = player.first;
  return uint64_t{generation} << 32 | uint64_t{index} << 16 | shard;
}

PlayerId UnpackPlayer(uint64_t packed) {
  return {{static_cast<uint16_t>(packed), static_cast<uint16_t>(packed >> 16),
           static_cast<uint32_t>(packed >> 32)}};
}

// Empty unless the bytes are whole keys, and at most that many.
std::vector<Key> UnpackKeys(const flatbuffers::Vector<uint8_t>* packed, size_t most) {
  const Bytes bytes = packed != nullptr ? BytesOf(packed) : Bytes{};
  std::vector<Key> keys(
      bytes.size() % kKeyBytes == 0 && bytes.size() <= most * kKeyBytes ? bytes.size() / kKeyBytes : 0);
  for (size_t i = 0; i < keys.size(); ++i)
    std::ranges::copy(bytes.subspan(i * kKeyBytes, kKeyBytes), keys[i].begin());
  return keys;
}

auto Pack(FlatBufferBuilder& out, const message::Resume& m) {
  std::vector<uint8_t> tickets;
  for (const Key& ticket : m.tickets) tickets.insert(tickets.end(), ticket.begin(), ticket.end());
  const auto packed_tickets = Vector(out, tickets);
  const auto runs = PackList(out, m.runs, [](FollowedRun run) {
    return wire::Run(run.first.Packed(), static_cast<uint32_t>(run.second));
  });
  return wire::CreateResume(out, PackPlayer(m.player), packed_tickets, Vector(out, m.renewal), m.kept,
                            m.serial, runs);
}

auto Pack(FlatBufferBuilder& out, const message::Ticket& m) {
  return wire::CreateTicket(out, PackPlayer(m.player), Vector(out, m.ticket), m.grace.count());
}

auto Pack(FlatBufferBuilder& out, const message::Resumed& m) {
  return wire::CreateResumed(out, m.handled, m.dropped);
}

auto Pack(FlatBufferBuilder& out, const Possession& m) {
  return wire::CreatePossession(out, m.pawn.Packed(), Raw(m.type), m.number);
}

auto Pack(FlatBufferBuilder& out, const message::Attachments& m) {
  std::vector<wire::Attachment> list;
  list.reserve(m.list.size());
  for (const auto& [actor, to] : m.list)
    list.emplace_back(actor.Packed(), to.parent.Packed(), PackPoint(to.offset), to.yaw.value_or(0), !to.yaw);
  return wire::CreateAttachmentsDirect(out, &list);
}

auto Pack(FlatBufferBuilder& out, const Farewell& m) {
  return wire::CreateFarewell(out, static_cast<uint8_t>(m.reason), out.CreateString(m.text));
}

auto Pack(FlatBufferBuilder& out, const message::Hello& m) {
  std::vector<uint8_t> hashes;
  for (const Key& hash : m.geometries) hashes.insert(hashes.end(), hash.begin(), hash.end());
  return wire::CreateHello(out, PackBytes(out, m.token), hashes.empty() ? 0 : out.CreateVector(hashes));
}
auto Pack(FlatBufferBuilder& out, const message::EnterWorld&) { return wire::CreateEnterWorld(out); }
auto Pack(FlatBufferBuilder& out, const message::Edits& m) {
  std::vector<wire::EditHead> heads;
  std::string bytes;
  for (const PackedEdit& edit : m.edits) {
    heads.emplace_back(edit.actor.Packed(), static_cast<uint32_t>(edit.bytes.size()), Raw(edit.property));
    bytes += edit.bytes;
  }
  const auto packed_heads = out.CreateVectorOfStructs(heads);
  return wire::CreateEdits(out, packed_heads, PackBytes(out, bytes));
}
auto Pack(FlatBufferBuilder& out, const message::Call& m) {
  return wire::CreateCall(out, m.actor.Packed(), Raw(m.rpc), PackBytes(out, m.arguments));
}
auto Pack(FlatBufferBuilder& out, const message::CallRefused& m) {
  return wire::CreateCallRefused(out, m.actor.Packed(), Raw(m.rpc), static_cast<uint8_t>(m.reason));
}
auto Pack(FlatBufferBuilder& out, const Correction& m) { return PackMessage(out, m); }
auto Pack(FlatBufferBuilder& out, const Pacing& m) { return wire::CreatePacing(out, m.steps); }
auto Pack(FlatBufferBuilder& out, const AbilityRequest& m) { return PackMessage(out, m); }
auto Pack(FlatBufferBuilder& out, const relevancy::SetCaps& m) {
  const wire::Caps caps = m.caps ? wire::Caps(m.caps->foreground, m.caps->midground) : wire::Caps();
  return wire::CreateSetCaps(out, Raw(m.group), m.caps ? &caps : nullptr);
}
auto Pack(FlatBufferBuilder& out, const relevancy::SetPriority& m) {
  return wire::CreateSetPriority(out, m.actor.Packed(), m.priority);
}
auto PackOrigin(FlatBufferBuilder& out, bool remove, const Origin& origin) {
  if (const auto* actor = std::get_if<ActorId>(&origin))
    return wire::CreateChangeOrigin(out, remove, actor->Packed());
  const wire::Point point = PackPoint(std::get<Vec3>(origin));
  return wire::CreateChangeOrigin(out, remove, 0, &point);
}
auto Pack(FlatBufferBuilder& out, const relevancy::PushOrigin& m) { return PackOrigin(out, false, m.origin); }
auto Pack(FlatBufferBuilder& out, const relevancy::RemoveOrigin& m) {
  return PackOrigin(out, true, m.origin);
}
auto Pack(FlatBufferBuilder& out, const message::Welcome& m) {
  const auto game = PackGame(out, *m.game);
  const auto hash = m.geometry_hash ? out.CreateVector(m.geometry_hash->data(), kKeyBytes) : 0;
  return wire::CreateWelcome(out, game, hash, m.geometry.empty() ? 0 : PackBytes(out, m.geometry));
}
auto Pack(FlatBufferBuilder& out, const Collider& m) {
  const auto path = PackList(out, m.path, [](const Waypoint& w) {
    return wire::Waypoint(PackPoint(w.pose.position), w.frames, w.pose.yaw);
  });
  return wire::CreateCollider(out, m.actor.Packed(), m.geometry, m.is_on, m.loops, m.start, path);
}
auto Pack(FlatBufferBuilder& out, const LoadedMaps& m) { return wire::CreateLoadedMaps(out, m.maps); }
auto Pack(FlatBufferBuilder& out, const Launched& m) {
  return wire::CreateLaunched(out, m.request, m.actor.Packed());
}
auto Pack(FlatBufferBuilder& out, const message::WorldBegin& m) {
  return wire::CreateWorldBegin(out, m.frame.value, m.slices);
}
auto Pack(FlatBufferBuilder& out, const message::Roster& m) {
  return wire::CreateRoster(out, Vector(out, m.actors));
}
auto Pack(FlatBufferBuilder& out, const message::Ready&) { return wire::CreateReady(out); }
auto Pack(FlatBufferBuilder& out, const message::Spawns& m) {
  return wire::CreateSpawns(out, m.frame.value, Vector(out, m.actors));
}
auto Pack(FlatBufferBuilder& out, const message::Destroys& m) {
  std::vector<uint32_t> actors;
  actors.reserve(m.actors.size());
  for (const ActorId actor : m.actors) actors.push_back(actor.Packed());
  return wire::CreateDestroysDirect(out, &actors);
}
auto Pack(FlatBufferBuilder& out, const message::Ownership& m) {
  return wire::CreateOwnership(out, m.actor.Packed());
}
auto Pack(FlatBufferBuilder& out, const message::Codes& m) {
  return wire::CreateCodes(out, Vector(out, m.codebook), static_cast<uint8_t>(m.level));
}
auto Pack(FlatBufferBuilder& out, const message::ViewLimits& m) {
  const wire::Caps usual(m.usual.foreground, m.usual.midground);
  const wire::Caps most(m.most.foreground, m.most.midground);
  return wire::CreateViewLimits(out, &usual, &most, m.priorities, m.origins);
}
auto Pack(FlatBufferBuilder& out, const message::Edges& m) {
  const auto addresses =
      PackList(out, m.endpoints.addresses, [](Address a) { return wire::Address(a.host, a.port); });
  return wire::CreateEdges(out, addresses, out.CreateVectorOfStrings(m.endpoints.urls), m.must_move);
}
auto Pack(FlatBufferBuilder& out, const Tunings& m) {
  std::vector<Offset<wire::Tuning>> known;
  known.reserve(m.known.size());
  for (const auto& [revision, numbers] : m.known)
    known.push_back(
        wire::CreateTuning(out, static_cast<uint8_t>(revision), numbers ? PackGame(out, *numbers) : 0));
  return wire::CreateTuningsDirect(out, static_cast<uint8_t>(m.current), static_cast<uint8_t>(m.next),
                                   m.from.value, &known);
}
// An empty table, which no union has as a member, and so is tagged NONE.
Offset<wire::Game> Pack(FlatBufferBuilder& out, const message::Unknown&) {
  return out.EndTable(out.StartTable());
}

template <class Table>
auto Envelop(FlatBufferBuilder& out, const ClientMessage&, Offset<Table> body, uint32_t /*serial*/) {
  return wire::CreateClientMessage(out, wire::ClientBodyTraits<Table>::enum_value, body.Union());
}

template <class Table>
auto Envelop(FlatBufferBuilder& out, const ServerMessage&, Offset<Table> body, uint32_t serial) {
  return wire::CreateServerMessage(out, wire::ServerBodyTraits<Table>::enum_value, body.Union(), serial);
}

std::vector<uint8_t> Encode(const auto& message, uint32_t serial) {
  FlatBufferBuilder out(kTypicalMessageBytes);
  // A Reveal and an AbilityEnded have only their brief forms.
  const auto finish = [&]<class Body>(const Body& body) {
    if constexpr (!std::is_same_v<Body, message::Reveal>)
      out.Finish(Envelop(out, message, Pack(out, body), serial));
  };
  const auto finish_news = [&]<class Body>(const Body& body) {
    if constexpr (!std::is_same_v<Body, ability_message::AbilityEnded>)
      out.Finish(Envelop(out, ServerMessage{}, PackMessage(out, body), serial));
  };
  std::visit(Overloaded{finish, [&](const RelevancyChange& change) { std::visit(finish, change); },
                        [&](const AbilityMessage& news) { std::visit(finish_news, news); }},
             message);
  return {out.GetBufferPointer(), out.GetBufferPointer() + out.GetSize()};
}

std::optional<message::Edits> Unpack(const wire::Edits& m, size_t max_edits) {
  if (m.heads()->size() > max_edits) return std::nullopt;
  message::Edits unpacked;
  std::string_view bytes = UnpackBytes(m.bytes());
  for (const wire::EditHead* head : *m.heads()) {
    if (head->size() > bytes.size()) return std::nullopt;
    unpacked.edits.push_back({ActorId::Unpack(head->actor()), static_cast<PropertyId>(head->property()),
                              std::string(bytes.substr(0, head->size()))});
    bytes.remove_prefix(head->size());
  }
  return unpacked;
}

message::Call Unpack(const wire::Call& m) {
  return {ActorId::Unpack(m.actor()), static_cast<RpcId>(m.rpc()), Packed(UnpackBytes(m.arguments()))};
}

message::Destroys Unpack(const wire::Destroys& m) {
  message::Destroys destroys;
  for (const uint32_t actor : *m.actors()) destroys.actors.push_back(ActorId::Unpack(actor));
  return destroys;
}

RelevancyChange Unpack(const wire::SetCaps& m) {
  relevancy::SetCaps change{static_cast<GroupId>(m.group())};
  if (const wire::Caps* caps = m.caps()) change.caps = {caps->foreground(), caps->midground()};
  return change;
}

std::optional<RelevancyChange> Unpack(const wire::ChangeOrigin& m) {
  Origin origin = ActorId::Unpack(m.actor());
  if (const wire::Point* point = m.point()) {
    origin = UnpackPoint(*point);
    if (!IsInWorld(std::get<Vec3>(origin))) return std::nullopt;
  }
  if (m.remove()) return relevancy::RemoveOrigin{origin};
  return relevancy::PushOrigin{origin};
}

std::optional<message::Codes> Unpack(const wire::Codes& m) {
  if (m.level() >= kLevels.size()) return std::nullopt;
  return message::Codes{BytesOf(m.codebook()), static_cast<Level>(m.level())};
}

message::ViewLimits Unpack(const wire::ViewLimits& m) {
  const auto caps = [](const wire::Caps* both) { return Caps{both->foreground(), both->midground()}; };
  return {caps(m.usual()), caps(m.most()), m.priorities(), m.origins()};
}

std::optional<message::Resume> Unpack(const wire::Resume& m) {
  std::vector<Key> tickets = UnpackKeys(m.tickets(), kMaxTickets);
  const std::vector<Key> renewal = UnpackKeys(m.renewal(), 1);
  std::vector<FollowedRun> runs = UnpackList(m.runs(), [](const wire::Run& run) {
    return FollowedRun(ActorId::Unpack(run.actor()), RunId{run.run()});
  });
  if (tickets.empty() || renewal.empty() || runs.size() > kMaxFollowedRuns) return std::nullopt;
  return message::Resume{UnpackPlayer(m.player()), std::move(tickets), renewal.front(), m.kept(), m.serial(),
                         std::move(runs)};
}

std::optional<message::Ticket> Unpack(const wire::Ticket& m) {
  const std::vector<Key> ticket = UnpackKeys(m.ticket(), 1);
  if (ticket.empty() || !IsBetween(m.grace(), 0, kMaxGrace.count())) return std::nullopt;
  return message::Ticket{UnpackPlayer(m.player()), ticket.front(), Duration{m.grace()}};
}

message::Hello Unpack(const wire::Hello& m) {
  return {std::string(UnpackBytes(m.token())), UnpackKeys(m.geometries(), kMaxOfferedGeometries)};
}

std::optional<message::Welcome> Unpack(const wire::Welcome& m) {
  Result<GameDefinition> game = UnpackGame(*m.game());
  const std::vector<Key> hashes = UnpackKeys(m.geometry_hash(), 1);
  if (!game) return std::nullopt;
  return message::Welcome{std::make_shared<const GameDefinition>(std::move(*game)),
                          hashes.empty() ? std::nullopt : std::optional(hashes.front()),
                          std::string(UnpackBytes(m.geometry()))};
}

Collider Unpack(const wire::Collider& m) {
  return {ActorId::Unpack(m.actor()),
          m.geometry(),
          m.is_on(),
          m.loops(),
          m.start(),
          UnpackList(m.path(), [](const wire::Waypoint& w) {
            return Waypoint{{UnpackPoint(w.position()), w.yaw()}, w.frames()};
          })};
}

// Any other is unknown.
std::optional<ServerMessage> UnpackAbilityMessage(const wire::ServerMessage* root) {
  if (const auto* m = root->body_as_AbilityState()) return UnpackMessage(*m);
  if (const auto* m = root->body_as_AbilityVerdict()) return UnpackMessage(*m);
  if (const auto* m = root->body_as_AbilityExecution()) return UnpackMessage(*m);

  if (const auto* m = root->body_as_AbilitySignal()) return UnpackMessage(*m);
  if (const auto* m = root->body_as_Cue()) return UnpackMessage(*m);
  return message::Unknown{};
}

message::Attachments Unpack(const wire::Attachments& m) {
  return {UnpackList(m.list(), [](const wire::Attachment& a) {
    return Attached{ActorId::Unpack(a.actor()),
                    {ActorId::Unpack(a.parent()), UnpackPoint(a.offset()),
                     a.faces_own_way() ? std::nullopt : std::optional(a.yaw())}};
  })};
}

std::optional<Farewell> Unpack(const wire::Farewell& m) {
  const std::string_view text = flatbuffers::GetStringView(m.text());
  if (text.size() > kMaxFarewellBytes || !IsUtf8(text)) return std::nullopt;
  return Farewell{static_cast<DisconnectReason>(m.reason()), std::string(text)};
}

std::optional<message::Edges> Unpack(const wire::Edges& m) {
  Endpoints endpoints{
      UnpackList(m.addresses(), [](const wire::Address& a) { return Address{a.host(), a.port()}; })};
  if (endpoints.addresses.size() > Endpoints::kMaxCount ||
      flatbuffers::VectorLength(m.urls()) > Endpoints::kMaxCount)
    return std::nullopt;
  for (flatbuffers::uoffset_t i = 0; i < flatbuffers::VectorLength(m.urls()); ++i) {
    if (m.urls()->Get(i)->size() > Endpoints::kMaxUrlBytes) return std::nullopt;
    endpoints.urls.push_back(m.urls()->Get(i)->str());
  }
  return message::Edges{std::move(endpoints), m.must_move()};
}

bool IsPlausible(int64_t frame) { return frame >= 0 && frame < kMaxFrame.value; }

std::optional<Tunings> Unpack(const wire::Tunings& m) {
  if (!IsPlausible(m.from()) || m.known()->size() > kMaxTunings) return std::nullopt;
  Tunings tunings{Revision{m.current()}, Revision{m.next()}, {m.from()}};
  for (const wire::Tuning* packed : *m.known()) {
    if (tunings.Knows(Revision{packed->revision()})) return std::nullopt;
    Tuning& tuning = tunings.known.emplace_back(Tuning{Revision{packed->revision()}});
    if (packed->game() == nullptr) continue;
    Result<GameDefinition> numbers = UnpackGame(*packed->game());
    if (!numbers) return std::nullopt;
    tuning.numbers = std::make_shared<const GameDefinition>(std::move(*numbers));
  }
  return tunings.Knows(tunings.current) && tunings.Knows(tunings.next) ? std::optional(tunings)
                                                                       : std::nullopt;
}

}  // namespace

std::vector<uint8_t> EncodeClientMessage(const ClientMessage& message) { return Encode(message, 0); }
std::vector<uint8_t> EncodeServerMessage(const ServerMessage& message, uint32_t serial) {
  if (std::optional<std::vector<uint8_t>> brief = EncodeBrief(message, serial)) return std::move(*brief);
  return Encode(message, serial);
}

std::optional<ClientMessage> DecodeClientMessage(Bytes bytes) {
  const auto* root = VerifiedRoot<wire::ClientMessage>(bytes);
  if (root == nullptr) return std::nullopt;
  if (const auto* m = root->body_as_Hello()) return Unpack(*m);
  if (root->body_as_EnterWorld() != nullptr) return message::EnterWorld{};
  if (const auto* m = root->body_as_Resume()) return Unpack(*m);
  if (const auto* m = root->body_as_Edits()) return Unpack(*m, kMaxEditsFromClient);
  if (const auto* m = root->body_as_Call()) return Unpack(*m);
  if (const auto* m = root->body_as_SetCaps()) return Unpack(*m);
  if (const auto* m = root->body_as_SetPriority())
    return relevancy::SetPriority{ActorId::Unpack(m->actor()), m->priority()};
  if (const auto* m = root->body_as_ChangeOrigin()) return Unpack(*m);
  if (const auto* m = root->body_as_AbilityRequest()) return UnpackMessage(*m);
  return std::nullopt;
}

std::optional<ServerMessage> DecodeServerMessage(Bytes bytes) {
  if (IsBrief(bytes)) return DecodeBrief(bytes);
  const auto* root = VerifiedRoot<wire::ServerMessage>(bytes, MostTablesIn(bytes));
  if (root == nullptr) return std::nullopt;
  if (const auto* m = root->body_as_Welcome()) return Unpack(*m);
  if (const auto* m = root->body_as_WorldBegin()) {
    if (!IsPlausible(m->frame())) return std::nullopt;
    return message::WorldBegin{{m->frame()}, m->slices()};
  }
  if (const auto* m = root->body_as_Spawns()) {
    if (!IsPlausible(m->frame())) return std::nullopt;
    return message::Spawns{{m->frame()}, BytesOf(m->actors())};
  }
  if (const auto* m = root->body_as_Roster()) return message::Roster{BytesOf(m->actors())};
  if (root->body_as_Ready() != nullptr) return message::Ready{};
  if (const auto* m = root->body_as_Destroys()) return Unpack(*m);
  if (const auto* m = root->body_as_Ownership()) return message::Ownership{ActorId::Unpack(m->actor())};
  if (const auto* m = root->body_as_Codes()) return Unpack(*m);
  if (const auto* m = root->body_as_Edits()) return Unpack(*m, kMaxProperties);
  if (const auto* m = root->body_as_Call()) return Unpack(*m);
  if (const auto* m = root->body_as_Correction()) return UnpackMessage(*m);
  if (const auto* m = root->body_as_Pacing()) return Pacing{m->steps()};
  if (const auto* m = root->body_as_CallRefused()) {
    return message::CallRefused{ActorId::Unpack(m->actor()), static_cast<RpcId>(m->rpc()),
                                static_cast<RpcRefusal>(m->reason())};
  }
  if (const auto* m = root->body_as_ViewLimits()) return Unpack(*m);
  if (const auto* m = root->body_as_Ticket()) return Unpack(*m);
  if (const auto* m = root->body_as_Resumed()) return message::Resumed{m->handled(), m->dropped()};
  if (const auto* m = root->body_as_Possession())
    return Possession{ActorId::Unpack(m->pawn()), static_cast<TypeId>(m->type()), m->number()};
  if (const auto* m = root->body_as_Farewell()) return Unpack(*m);
  if (const auto* m = root->body_as_Attachments()) return Unpack(*m);
  if (const auto* m = root->body_as_Tunings()) return Unpack(*m);
  if (const auto* m = root->body_as_Edges()) return Unpack(*m);
  if (const auto* m = root->body_as_Collider()) return Unpack(*m);
  if (const auto* m = root->body_as_LoadedMaps()) return LoadedMaps{m->maps()};
  if (const auto* m = root->body_as_Launched()) return Launched{m->request(), ActorId::Unpack(m->actor())};

  return UnpackAbilityMessage(root);
}

uint32_t SerialOf(Bytes bytes) {
  return IsBrief(bytes) ? SerialOfBrief(bytes)
                        : flatbuffers::GetRoot<wire::ServerMessage>(bytes.data())->serial();
}

bool IsKept(const ServerMessage& message) {
  if (const auto* news = std::get_if<AbilityMessage>(&message))
    return !std::holds_alternative<ability_message::AbilitiesChanged>(*news);
  return std::holds_alternative<message::Call>(message) ||
         std::holds_alternative<message::CallRefused>(message);
}

message::Welcome message::WelcomeTo(GameDefinition game) {
  std::string geometry = PackGeometry(game);
  const std::optional<Key> hash = geometry.empty() ? std::nullopt : std::optional(HashOfGeometry(geometry));
  game.map_geometries.clear();
  game.collider_geometries.clear();
  return {std::make_shared<const GameDefinition>(std::move(game)), hash, std::move(geometry)};
}

}  // namespace throng
