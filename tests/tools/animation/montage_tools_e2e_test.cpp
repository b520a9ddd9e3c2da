#include <cmath>
#include <fstream>
#include <numbers>

#include "tests/support/catch.h"
#include "tests/support/process.h"

namespace throng {
namespace {

using nlohmann::json;

// A glTF file whose one animation moves the node Hips, under a node that is in centimetres.
struct Gltf {
  json document = json::parse(R"({"asset": {"version": "2.0"},
    "nodes": [{"name": "Rig", "scale": [0.01, 0.01, 0.01], "children": [1]}, {"name": "Hips"}],
    "animations": [{"name": "Rig|Leap", "channels": [], "samplers": []}]})");
  std::string buffer;

  void Animate(const std::string& path, const std::string& interpolation, const std::vector<float>& times,
               const std::vector<float>& values, int node = 1) {
    json& animation = document["animations"][0];
    animation["channels"].push_back(
        {{"sampler", animation["samplers"].size()}, {"target", {{"node", node}, {"path", path}}}});
    animation["samplers"].push_back({{"input", Store(times, 1)},
                                     {"output", Store(values, path == "rotation" ? 4 : 3)},
                                     {"interpolation", interpolation}});
  }

  size_t Store(const std::vector<float>& numbers, size_t width) {
    document["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", 4 * numbers.size()}});
    buffer.append(reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size());
    document["buffers"][0]["byteLength"] = buffer.size();
    document["accessors"].push_back({{"bufferView", document["bufferViews"].size() - 1},
                                     {"componentType", 5126},
                                     {"count", numbers.size() / width},
                                     {"type", width == 1 ? "SCALAR" : "VEC" + std::to_string(width)}});
    return document["accessors"].size() - 1;
  }

  std::string SaveText(const ScratchFolder& folder) const {
    json text = document;
    text["buffers"][0]["uri"] = "clip.bin";
    folder.Write("clip.bin", buffer);
    return folder.Write("clip.gltf", "\xef\xbb\xbf" + ReplaceAll(text.dump(1), "\n", "\r\n"));
  }

  std::string SaveBinary(const ScratchFolder& folder) const {
    const auto word = [](size_t number) { return std::string(reinterpret_cast<const char*>(&number), 4); };
    std::string text = document.dump();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const std::string chunks =
        word(text.size()) + "JSON" + text + word(buffer.size()) + std::string("BIN\0", 4) + buffer;
    return folder.Write("clip.glb", "glTF" + word(2) + word(12 + chunks.size()) + chunks);
  }
};

// A quarter circle of 3 m to the left in a second, facing along it, with a hop.
Gltf CurvedLeap() {
  std::vector<float> times;
  std::vector<float> places;
  std::vector<float> turns;
  for (int key = 0; key <= 30; ++key) {
    const float angle = std::numbers::pi_v<float> * static_cast<float>(key) / 60;
    times.push_back(static_cast<float>(key) / 30);
    places.insert(places.end(),
                  {300 - 300 * std::cos(angle), 90 + 50 * std::sin(2 * angle), 300 * std::sin(angle)});
    turns.insert(turns.end(), {0, std::sin(angle / 2), 0, std::cos(angle / 2)});
  }
  Gltf gltf;
  gltf.Animate("translation", "LINEAR", times, places);
  gltf.Animate("rotation", "LINEAR", times, turns);
  return gltf;
}

json Bake(const std::string& file, const std::string& output, const std::string& flag = "--force") {
  Process bake({"throng", "bake", file, "--json", "-o", output, flag});
  return bake.Finish() == 0 ? json::parse(bake.Output()) : json(bake.Errors());
}

// On the server too: a correction may put the end of a play later, and the owner is not shown that again.
bool IsAtRest(const json& pawn) {
  const double lead = pawn["position"][0].get<double>() - pawn["server_position"][0].get<double>();
  return pawn["montage"].is_null() && pawn["tags"].empty() && std::abs(lead) < 0.01;
}

}  // namespace

TEST_CASE("A baked clip plays back within a millimetre and is drawn and is never overwritten unasked") {
  const ScratchFolder folder;
  const std::string file =
      GENERATE(true, false) ? CurvedLeap().SaveText(folder) : CurvedLeap().SaveBinary(folder);
  const json baked = Bake(file, folder.Path("leap.toml"));
  CAPTURE(baked);
  CHECK(baked.at("montage") == "Rig_Leap");
  CHECK(baked.at("travel_m").at("forward").get<double>() == Approx(3).margin(0.001));
  CHECK(baked.at("travel_m").at("left").get<double>() == Approx(3).margin(0.001));
  CHECK(baked.at("max_error_m") < 0.001);
  CHECK(baked.at("max_error_degrees") < 0.05);

  Process timeline({"throng", "timeline", folder.Path("leap.toml")});
  CHECK(timeline.Finish() == 0);
  CHECK_THAT(timeline.Output(), Mentions("3.00 m forward, 3.00 m left"));
  CHECK_THAT(Bake(file, folder.Path("leap.toml"), "--no-up").dump(), Mentions("--force replaces it"));
}

TEST_CASE("Bake follows each interpolation and reports what sixty steps a second cannot") {
  const ScratchFolder folder;
  Gltf cubic;
  cubic.Animate("translation", "CUBICSPLINE", {0, 2},
                {0, 0, 0, 0, 0, 0, 0, 0, 240, 0, 0, 0, 0, 0, 200, 0, 0, 0});
  CHECK(Bake(cubic.SaveBinary(folder), folder.Path("m.toml")).at("max_error_m") < 0.001);
  std::ifstream baked(folder.Path("m.toml"));
  CHECK_THAT(std::string(std::istreambuf_iterator<char>(baked), {}),
             Mentions("RootMotion = [\n  [0.0398, 0.0000, 0.0000, 0.000],"));

  Gltf stepped;
  stepped.Animate("translation", "STEP", {0, 0.51F, 0.8F}, {0, 0, 0, 0, 0, 100, 0, 0, 101});
  const json result = Bake(stepped.SaveBinary(folder), folder.Path("m.toml"));
  CHECK(result.at("travel_m").at("forward") == 1.01);
  CHECK(result.at("max_error_m") == 0.5);
  CHECK(result.at("max_error_at_seconds").get<double>() == Approx(0.51).margin(0.005));
}

TEST_CASE("Bake follows the body and not a foot beside it or above it and asks when it cannot tell") {
  const ScratchFolder folder;
  const auto bake = [&](const std::string& nodes, std::optional<float> body_travel,
                        const std::string& flag = "--force") {
    Gltf gltf;
    gltf.document["nodes"] = json::parse(nodes);
    gltf.Animate("translation", "LINEAR", {0, 1}, {0, 0, 0, 0, 0, 0}, 0);
    gltf.Animate("translation", "LINEAR", {0, 1}, {0, 0, 0, 0, 0, 0.5}, 1);
    if (body_travel) gltf.Animate("translation", "LINEAR", {0, 1}, {0, 0, 0, 0, 0, *body_travel}, 2);
    std::filesystem::remove(folder.Path("m.toml"));
    return Bake(gltf.SaveBinary(folder), folder.Path("m.toml"), flag);
  };
  const std::string beside =
      R"([{"children": [1, 2]}, {"name": "Foot"}, {"name": "Body", "children": [3, 4]}, {}, {}])";
  const std::string above =
      R"([{"children": [1, 5]}, {"name": "Foot"}, {"name": "Body", "children": [3, 4]}, {}, {}, {"children": [2]}])";
  for (const std::string& nodes : {beside, above}) {
    const json baked = bake(nodes, 2);
    CHECK(baked.at("root") == "Body");
    CHECK(baked.at("travel_m").at("forward") == 2);
  }

  const std::string alike = R"([{"children": [1, 2]}, {"name": "Foot"}, {"name": "Body"}])";
  for (const json& doubt : {bake(alike, 2), bake(beside, 0), bake(beside, {})})
    CHECK_THAT(doubt.dump(), Mentions("with --root") && Mentions("Foot") && Mentions("Body"));
  CHECK(bake(alike, 2, "--root=Body").at("travel_m").at("forward") == 2);
}

TEST_CASE("Bake names what is wrong with a clip and writes nothing") {
  const auto [pointer, value, error] = GENERATE(table<std::string, std::string, std::string>({
      {"/accessors/1/count", "4000000000", "accessor 1 runs past the end of its buffer"},
      {"/accessors/1/count", "7", "accessor 1 does not have a value for each time"},
      {"/accessors/1/bufferView", "99", "accessor 1 has no buffer"},
      {"/animations/0/channels/0/sampler", "9", "a sampler or a node that does not exist"},
      {"/animations/0/samplers/0/output", "0", "does not hold 3 real numbers"},
      {"/animations/1", R"({"name": "Idle", "channels": [], "samplers": []})",
       "choose an animation with --clip"},
      {"/animations", "[]", "it has no animation"},
      {"/nodes/1/children", "[0]", "its own ancestor"},
      {"/nodes/0/scale", "[1, 1, 1]", "glTF counts in metres"},
      {"/nodes/0/scale", "[0, 0, 0]", "scaled to nothing"},
      {"/asset", "{}", "not a whole glTF 2 file"},
  }));
  const ScratchFolder folder;
  Gltf gltf = CurvedLeap();
  gltf.document[json::json_pointer(pointer)] = json::parse(value);
  CHECK_THAT(Bake(gltf.SaveBinary(folder), folder.Path("m.toml")).dump(), Mentions(error));
  CHECK_FALSE(std::filesystem::exists(folder.Path("m.toml")));
}

TEST_CASE("A timeline shows a montage's sections and windows and names the others if there is none") {
  Process lunge({"throng", "timeline", THRONG_SOURCE_DIR "/config/arena", "Lunge"});
  CHECK(lunge.Finish() == 0);
  for (const char* part :
       {"<svg xmlns", "Section Hold", "on release Strike", "2.50 to 2.65 s", "State.Busy", "2.00 m forward"})
    CHECK_THAT(lunge.Output(), Mentions(part));

  Process wrong({"throng", "timeline", THRONG_SOURCE_DIR "/config/arena", "Lung"});
  CHECK(wrong.Finish() == 1);
  CHECK_THAT(wrong.Errors(), Mentions("no montage \"Lung\"; it has "));
}

TEST_CASE("A terminal client dodges and combos and another sees each play") {
  const Daemon daemon;
  Process fighter(daemon.Tool("client"));
  const json id = fighter.AwaitEvent("ready")["self"];
  Process watcher(daemon.Tool("client"));
  watcher.AwaitEvent("ready");

  fighter.Type("get self\nexecute Dodge\n");
  const double start = fighter.AwaitEvent("actor")["position"][0];
  const json dodge = watcher.AwaitEvent("montage_started");
  CHECK((dodge["actor"] == id && dodge["montage"] == "Dodge" && dodge["play"] == 1));
  const json self = AwaitActor(fighter, id, IsAtRest);
  CHECK(self["position"][0].get<double>() - start > 3);

  fighter.Type("execute LightAttack\nexecute LightAttack\nsection jump Nowhere\nstats\n");
  CHECK(fighter.AwaitEvent("ability_buffered")["ability"] == "LightAttack");
  CHECK(fighter.AwaitEvent("error")["message"] == "Slash has no section \"Nowhere\"");
  CHECK(fighter.AwaitEvent("stats")["corrections"].is_number());
  CHECK(json::parse(watcher.Await("Backslash"))["play"] == 3);
}

}  // namespace throng
