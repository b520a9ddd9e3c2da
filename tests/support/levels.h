// Levels that a test builds, and ways to ask about them.
#pragma once

#include <cstdlib>
#include <sstream>

#include "common/collision/space.h"
#include "tests/support/moves.h"

namespace throng {

// The rows of a square heightfield. Each height takes nearly four bytes, however it is compressed.
inline std::string RandomHeights(int side) {
  Random random(1);
  std::string rows = "[";
  for (int i = 0; i < side * side; ++i)
    rows += (i % side == 0 ? "[" : "") + std::to_string(random.Between(-9999, 9999)) +
            (i % side == side - 1 ? "],\n" : ",");
  return rows + "]";
}

// It takes the game's axes, and writes the file's.
class ObjText {
 public:
  void Face(std::initializer_list<Real3> corners) {
    for (const auto [x, y, z] : corners) text_ << "v " << x << ' ' << z << ' ' << -y << '\n';
    text_ << 'f';
    for (auto back = std::ssize(corners); back > 0; --back) text_ << ' ' << -back;
    text_ << '\n';
  }

  ObjText& Box(Real3 a, Real3 b) {
    for (const double x : {a.x, b.x}) Face({{x, a.y, a.z}, {x, b.y, a.z}, {x, b.y, b.z}, {x, a.y, b.z}});
    for (const double y : {a.y, b.y}) Face({{a.x, y, a.z}, {b.x, y, a.z}, {b.x, y, b.z}, {a.x, y, b.z}});
    for (const double z : {a.z, b.z}) Face({{a.x, a.y, z}, {b.x, a.y, z}, {b.x, b.y, z}, {a.x, b.y, z}});
    return *this;
  }

  std::string Text() const { return text_.str(); }

 private:
  std::ostringstream text_;
};

// `map` is the body of a map that is loaded at the start, and `toml` follows [Types.Player].
inline GameFiles LevelGame(const std::string& map, const std::string& toml = "Movement = {}",
                           const GameFiles& scripts = {}, const GameFiles& others = {}) {
  GameFiles files = WithGameKey(SmallGame(toml + "\n[Maps.M]\n" + map, scripts), "Maps = ['M']");
  files.insert(others.begin(), others.end());
  return files;
}

// Arena's keep, closed on all sides, with no ground. THRONG_TEST_MAP is the body of another map to run the
// same tests on.
inline GameFiles RealLevel(const std::string& toml = "Movement = {}", const GameFiles& scripts = {}) {
  const char* other = std::getenv("THRONG_TEST_MAP");  // NOLINT(concurrency-mt-unsafe): no thread writes it
  const std::string map = other != nullptr ? std::string(other)
                                           : "Meshes = [{ File = '" THRONG_SOURCE_DIR
                                             "/config/arena/keep/keep.obj' }]\n"
                                             "Boxes = [{ Position = [0, 0, -1], Size = [26, 20, 1] }, { "
                                             "Position = [0, -9.6, 0], Size = [4, 0.2, 4] }]";
  return WithGameKey(LevelGame(map, toml, scripts), "Ground = false");
}

inline Real3 PlaceOf(Stage& stage, ActorId actor) {
  return ToReal(stage.GetWorld().PoseOf(actor).position) * ToMetres(1);
}
inline Simulation& SimulationOf(Stage& stage) { return stage.GetServer().GetSimulation(); }

inline ActorId SpawnAs(Stage& stage, const std::string& type, const Pose& pose) {
  return *SimulationOf(stage).GetLifecycle().Spawn({stage.GetWorld().Game().FindType(type).value(), pose});
}

// What the scripts have printed since the last call, without the files and lines.
inline Lines TakePrints(Stage& stage) {
  Lines lines;
  std::istringstream log(std::exchange(stage.log, {}));
  for (std::string line; std::getline(log, line);) lines.push_back(line.substr(line.find(": ") + 2));
  return lines;
}

}  // namespace throng
