#include <zstd.h>

#include <stdexcept>
#include <tuple>

#include "common/collision/casts.h"
#include "common/movement/body.h"
#include "protocol/messages/geometry_codec.h"
#include "protocol/messages/stream_messages.h"
#include "server/auth/key_files.h"
#include "server/base/text_file.h"
#include "server/config/game_files/game_loader.h"
#include "server/config/settings/settings_loader.h"
#include "server/crowd/crowd.h"
#include "server/world/world.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch_folder.h"

namespace throng {
namespace {

std::string SourceFile(const std::string& name) {
  return *ReadTextFile(THRONG_SOURCE_DIR "/" + name, kMaxDocumentBytes);
}

void PlayEachMontage(const GameDefinition& game) {
  for (size_t i = 0; i < game.montages.size(); ++i) {
    Body body{.loaded_maps = game.map_geometries.empty() ? 0 : ~MapMask{}};
    Apply(game, order::Play{.play = {static_cast<MontageId>(i)}}, body.playback);
    std::vector<Firing> fired;
    for (int step = 0; step < 40; ++step)
      StepBody(game, game.Type(game.pawn_type), {20'000, 9000, 0, true}, true, body, fired);
  }
}

// As settings, as keys and as a game. A game that loads must reach a client unchanged.
void FuzzFiles(std::string_view bytes) {
  static const ScratchFolder folder;
  for (const char* script : {"game.lua", "player.lua"}) folder.Write(script, "return {}");
  const std::string file = folder.Write("game.toml", bytes);
  std::ignore = LoadSettings({file});
  std::ignore = ReadTokenKeys(file);

  const Result<GameContent> game = LoadGame(folder.Path());
  if (!game) return;
  const std::optional<ServerMessage> sent =
      DecodeServerMessage(EncodeServerMessage(message::WelcomeTo(game->definition)));
  if (!sent) throw std::logic_error("the game cannot be sent");
  const auto& welcome = std::get<message::Welcome>(*sent);
  GameDefinition received = *welcome.game;
  if ((welcome.geometry_hash && !UnpackGeometry(welcome.geometry, received)) || received != game->definition)
    throw std::logic_error("the game changed on the wire");
  PlayEachMontage(game->definition);
}

std::vector<std::string> FileSeeds() {
  return {
      SourceFile("config/throng.toml"), SourceFile("tests/simulation/game/game.toml"),
      SourceFile("tests/support/game/game.toml"),
      ToUtf16("[Game]\nPawn = 'A'\n[Types.A]\nComponents.C = ['X', 'Y']\nMovement.Mover = "
              "'Owner'\n[Components.Y]\n"
              "[Components.X.Properties.S]\nType = 'struct'\nFields.F = { Type = 'float', Default = 1.5 }\n"
              "[Montages.M]\nRootMotion = [[0.1, 0, 0.1, 9]]\n"
              "[Attributes.H]\n[Effects.E]\nDuration = 1\nPeriod = 0.5\nModifiers = [{ Attribute = 'H', "
              "Multiply = 2 }]\n")};
}

void CrossLevel(const GameDefinition& game) {
  const Terrain terrain = game.TerrainOf(~MapMask{});
  Motion motion{{LowestRoomAt(terrain, {}, {}).value_or(Vec3{})}};
  for (int step = 0; step < 10; ++step) {
    motion = StepMovement(terrain, {50'000, 900'000, 45'000, 98'100}, motion, {20'000, 9000, 0, step == 5});
    std::ignore = CastThrough(
        terrain, SweepBetween(motion.pose.position, {90'000, step * 9000, -9000}, step % 2 * 999));
  }
}

GameDefinition LevelOf(const ScratchFolder& folder, const std::string& map) {
  folder.Write("game.toml", "[Game]\nPawn = 'P'\n[Types.P]\n[Maps.M]\n" + map);
  const Result<GameContent> game = LoadGame(folder.Path());
  return game ? game->definition : GameDefinition{};
}

// As each kind of mesh, and as a height image.
void FuzzMesh(std::string_view bytes) {
  static const ScratchFolder folder;
  for (const std::string name : {"m.obj", "m.glb"}) {
    folder.Write(name, bytes);
    CrossLevel(LevelOf(folder, "Meshes = [{ File = '" + name + "' }]"));
  }
  CrossLevel(LevelOf(folder, "Heightfield = { File = 'm.obj', CellSize = 1, Height = 3 }"));
}

std::vector<std::string> MeshSeeds() {
  using namespace std::string_literals;
  return {
      "v 0 0 0\nv 2 0 0\nv 1 0.2 1\nv 2 1 2\nv 0 0 2 # far\nf 1/1/1 2//1 3 \\\n-2 -1\n",
      R"({"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"children":[1],"scale":[-1,2,1]},{"mesh":0,"rotation":[0,1,0,0],
              "extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],
              "meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1},{"attributes":{"POSITION":0},"mode":5}]}],
              "buffers":[{"uri":"data:application/octet-stream;base64,AAAAAgAAAAACAAEC","byteLength":12}],"bufferViews":[{"buffer":0,"byteLength":12}],
              "accessors":[{"bufferView":0,"componentType":5121,"type":"VEC3","count":3},{"bufferView":0,"byteOffset":9,"componentType":5121,"type":"SCALAR","count":3}]})",
      "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\2\0\0\0\2\x10\0\0\0\0....\0\0\0\x15IDAT\x78\x01\x01\x0a\0\xf5\xff\0abcd\0efgh........\0\0\0\0IEND...."s};
}

// What a client downloads. The input is compressed here, so that changes to it reach the tables.
void FuzzGeometry(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  for (const std::string_view input : {bytes, std::string_view(packed)}) {
    if (GameDefinition game; UnpackGeometry(input, game)) CrossLevel(game);
  }
}

std::vector<std::string> GeometrySeeds() {
  GameDefinition game = LoadGame(THRONG_SOURCE_DIR "/tests/simulation/game")->definition;
  game.map_geometries.front().mesh = {{{0, 0, 0}, {9000, 0, 900}, {0, 9000, 0}}, {0, 1, 2}};
  const std::string packed = PackGeometry(game);
  std::string plain(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
  return {plain, packed};
}

void FuzzTrace(std::string_view bytes) {
  static const ScratchFolder folder;
  static const GameDefinition game = *LayOut({{.types = {{.name = "Walker"}}}, "Trace"});
  Result<std::unique_ptr<Workload>> workload = MakeWorkload(5, folder.Write("trace.csv", bytes), 1);
  if (!workload) return;
  World world(game, {});
  Crowd crowd(world, std::move(*workload));
  crowd.Spawn(crowd.Vacancies());
  for (int frame = 0; frame < 10; ++frame) crowd.Step();
}

std::vector<std::string> TraceSeeds() {
  return {"time,id,x,y\n0.00,1,2.157,2.659\n0.04,1,2.161,2.640\n0,2,1,1\n",
          "A title\r\n\"Time (s)\";ID;x (m);y;z;yaw\r\ns;;m;m;m;deg\r\n0,5;a;1,5;2;0;90\r\n# "
          "note\r\n1;a;2;2;1;-45\r\n",
          "# time id x (m) y (m)\n  0.0  1  1.00\t2.00\n  0.4  \"a b\"  1.50  2.00\n",
          ToUtf16("id\ttime\tx\ty\n7\t0\t0\t0\n7\t1e1\t5\t5\n")};
}

}  // namespace

FuzzTarget FilesTarget() { return {"files", FuzzFiles, FileSeeds}; }
FuzzTarget MeshTarget() { return {"mesh", FuzzMesh, MeshSeeds}; }
FuzzTarget GeometryTarget() { return {"geometry", FuzzGeometry, GeometrySeeds}; }
FuzzTarget TraceTarget() { return {"trace", FuzzTrace, TraceSeeds}; }

}  // namespace throng
