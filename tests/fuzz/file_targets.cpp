#include <stdexcept>
#include <tuple>

#include "common/movement/body.h"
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
  if (!sent || *std::get<message::Welcome>(*sent).game != game->definition)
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
FuzzTarget TraceTarget() { return {"trace", FuzzTrace, TraceSeeds}; }

}  // namespace throng
