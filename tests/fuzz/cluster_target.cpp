// An input is a kind, a number, and the bytes that take the place of that message between a real world and
// its real edges.
#include "server/config/game_files/game_loader.h"
#include "tests/fuzz/targets.h"
#include "tools/harness/harness.h"

namespace throng {
namespace {

enum class Kind : uint8_t { kFrameMessage, kEdgeMessage, kWorldMessage, kPacketToEdge, kPacketToWorld };
constexpr uint8_t kKinds = 5;

// It is shown each message or packet, with how many of its kind came before, and may change it.
using Meddler = std::function<void(Kind kind, uint8_t number, std::string& bytes)>;

std::pair<Kind, Piece*> PieceIn(Packet& packet) {
  if (auto* all = std::get_if<packet::Broadcast>(&packet); all != nullptr && all->piece)
    return {Kind::kFrameMessage, &*all->piece};
  if (auto* up = std::get_if<packet::ToWorld>(&packet); up != nullptr && up->piece)
    return {Kind::kWorldMessage, &*up->piece};
  auto* down = std::get_if<packet::ToEdge>(&packet);
  return {Kind::kEdgeMessage, down != nullptr ? &down->piece : nullptr};
}

// A client joins, and a second edge joins the running world. The client fights, and is moved to it.
void Play(const Meddler& meddle) {
  static const GameContent game = *LoadGame(THRONG_SOURCE_DIR "/tests/simulation/game");
  HarnessOptions options{.edges = 1};
  options.server.scripts.settings = {false};
  options.server.scripts.log = [](Severity, const std::string&) {};
  Harness harness(game, options);
  std::array<uint8_t, kKinds> counts{};
  const auto tap = [&](Kind kind) {
    return [&, kind](std::string& bytes) {
      Packet packet = DecodePacket(Unwrap(bytes).value().body).value();
      if (const auto [inner, piece] = PieceIn(packet); piece != nullptr)
        meddle(inner, counts[IndexOf(inner)]++, piece->bytes);
      std::string body = EncodePacket(packet);
      meddle(kind, counts[IndexOf(kind)]++, body);
      bytes = Wrap(ClusterVersion(), body);
    };
  };
  SimulatedCluster& cluster = *harness.Cluster();
  cluster.LinkOfWorld().on_received = tap(Kind::kPacketToWorld);
  cluster.Edges().front().broker.link.on_received = tap(Kind::kPacketToEdge);
  Client& client = harness.Join({}).client;
  for (int frame = 0; frame < 36; ++frame) {
    if (frame == 6)
      cluster.AddEdge({.auth = {.server_key = harness.ServerKey()}}).broker.link.on_received =
          tap(Kind::kPacketToEdge);
    if (frame == 16) std::ignore = client.ChangeRelevancy(relevancy::PushOrigin{Vec3{}});
    if (frame == 18) std::ignore = client.ExecuteAbility("Swing");
    if (frame == 22) cluster.Edges().front().link->Drain();
    harness.Step([] {});
  }
}

bool Decodes(Kind kind, std::string_view bytes) {
  if (kind == Kind::kFrameMessage) return DecodeFrameMessage(bytes).has_value();
  if (kind == Kind::kEdgeMessage) return DecodeEdgeMessage(bytes).has_value();
  return kind == Kind::kWorldMessage ? DecodeWorldMessage(bytes).has_value()
                                     : DecodePacket(bytes).has_value();
}

// A play takes a thousand times as long as a decoder, so only what decodes gets one.
void FuzzCluster(std::string_view input) {
  std::ignore = Unwrap(input);
  if (input.size() < 2 || input.size() > kMaxPieceBytes) return;
  const auto wanted = static_cast<Kind>(static_cast<uint8_t>(input[0]) % kKinds);
  if (!Decodes(wanted, input.substr(2))) return;
  Play([&](Kind kind, uint8_t number, std::string& bytes) {
    if (kind == wanted && number == static_cast<uint8_t>(input[1])) bytes = input.substr(2);
  });
}

// The first of each kind and size, roughly.
std::vector<std::string> ClusterSeeds() {
  std::vector<std::string> seeds;
  std::set<std::pair<Kind, int>> seen;
  Play([&](Kind kind, uint8_t number, const std::string& bytes) {
    if (seen.emplace(kind, BitWidth(bytes.size()) / 2).second)
      seeds.push_back(std::string{static_cast<char>(kind), static_cast<char>(number)} + bytes);
  });
  return seeds;
}

}  // namespace

FuzzTarget ClusterTarget() { return {"cluster", FuzzCluster, ClusterSeeds}; }

}  // namespace throng
