#include "server/config/settings/live_settings.h"

#include <fstream>

#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

std::string CapsFile(int foreground, const std::string& more = "") {
  return "[PlayerClient.Networking]\nNumInForeground = " + std::to_string(foreground) + "\n" + more;
}

// Real files, on a virtual clock.
struct Watched {
  explicit Watched(const std::string& file, std::vector<std::string> flags = {})
      : settings(std::move(*LiveSettings::Start({file, std::move(flags)}))) {}

  // Returns what was logged.
  std::string Wait(Duration time = 500ms) {
    std::string log;
    for (const Instant end = now + time; now < end; now += FileWatch::kPollInterval) {
      const ReloadReport report = settings.Poll(now);
      for (const auto& lines : {report.notes, report.warnings, report.errors}) {
        for (const std::string& line : lines) log += line + "\n";
      }
    }
    return log;
  }
  int Foreground() const { return settings.Current().foreground_cap; }

  LiveSettings settings;
  Instant now;
};

}  // namespace

TEST_CASE("Every save applies whether it rewrites the file or replaces it") {
  const ScratchFolder folder;
  Watched watched(folder.Write("t.toml", CapsFile(10)));
  CHECK(watched.Wait() == "");
  for (int cap = 11; cap < 40; ++cap) {
    if (cap % 3 == 0) std::filesystem::remove(folder.Path("t.toml"));
    if (cap % 2 == 0) folder.Replace("t.toml", CapsFile(cap));
    if (cap % 2 == 1) folder.Write("t.toml", CapsFile(cap));
    std::filesystem::last_write_time(folder.Path("t.toml"), {});
    CHECK_THAT(watched.Wait(), Mentions("NumInForeground changed from " + std::to_string(cap - 1) + " to " +
                                        std::to_string(cap)));
    CHECK(watched.Foreground() == cap);
  }
}

TEST_CASE("A game's own settings are checked and layered and live like the rest") {
  const ScratchFolder folder;
  const auto save = [&](int foreground, const std::string& values) {
    return folder.Write("t.toml", CapsFile(foreground, "[Game.Settings]\n" + values));
  };
  std::vector<ValueType> declared{{.name = "Lives", .kind = ValueKind::kInt, .min = 1, .max = 9},
                                  {.name = "Hard", .kind = ValueKind::kBool},
                                  {.name = "Motto", .kind = ValueKind::kString, .max_length = 9}};
  for (ValueType& type : declared) type.initial = ZeroOf(type);
  const SettingSources sources{
      save(10, "lives = 3"), {"Game.Settings.Hard=true"}, {{"THRONG_GAME_SETTINGS_MOTTO", "42"}}};
  Watched watched(sources.file);
  watched.settings = std::move(*LiveSettings::Start(sources));
  REQUIRE(watched.settings.Declare(declared));
  CHECK(UnknownVariableWarnings(sources, declared).empty());
  CHECK((watched.settings.GameValues() == List{int64_t{3}, true, "42"}));

  save(11, "Lives = 10");
  CHECK_THAT(watched.Wait(),
             Mentions("t.toml:4: Game.Settings.Lives: must be a whole number from 1 to 9, not 10"));
  save(11, "Livs = 2");
  CHECK_THAT(watched.Wait(),
             Mentions("Game.Settings.Livs: the game declares no such setting; did you mean Lives?"));
  CHECK(watched.Foreground() == 10);

  save(11, "Hard = false");
  const std::string log = watched.Wait();
  CHECK_THAT(log, Mentions("Game.Settings.Lives changed from 3 to 1"));
  CHECK_THAT(log, Mentions("Game.Settings.Hard was edited, but --set overrides it: it stays true"));
}

TEST_CASE("A swapped symlink applies as when Kubernetes updates a ConfigMap") {
  const ScratchFolder folder;
  const auto publish = [&](int cap) {
    folder.Write(std::to_string(cap) + "/t.toml", CapsFile(cap));
    std::filesystem::create_directory_symlink(std::to_string(cap), folder.Path("..new"));
    std::filesystem::rename(folder.Path("..new"), folder.Path("..data"));
  };
  publish(1);
  std::filesystem::create_symlink("..data/t.toml", folder.Path("t.toml"));
  Watched watched(folder.Path("t.toml"));
  for (const int cap : {2, 3}) {
    publish(cap);
    watched.Wait();
    CHECK(watched.Foreground() == cap);
  }
}

TEST_CASE("A file caught in mid-save changes nothing") {
  const ScratchFolder folder;
  Watched watched(folder.Write("t.toml", CapsFile(10)));
  SECTION("by one slow writer") {
    if (GENERATE(false, true)) std::filesystem::remove(folder.Path("t.toml"));
    std::ofstream file(folder.Path("t.toml"));
    file << "[PlayerClient.Networking]\nNumInForeground = 1" << std::flush;
    if (GENERATE(false, true)) watched.settings.Reload();
    CHECK(watched.Wait(2s) == "");
    CHECK(watched.Foreground() == 10);
    file << "20\n";
  }
  SECTION("by two quick ones") {
    folder.Write("t.toml", "[PlayerClient.Networking]\nNumInForeground = 1");
    CHECK(watched.Wait(200ms) == "");
    std::ofstream(folder.Path("t.toml"), std::ios::app) << "20\n";
  }
  CHECK_THAT(watched.Wait(), Mentions("changed from 10 to 120"));
}

TEST_CASE("An empty or missing file is ignored") {
  const ScratchFolder folder;
  Watched watched(folder.Write("t.toml", CapsFile(10)));
  folder.Write("t.toml", GENERATE("", "\xef\xbb\xbf# only a comment\n"));
  CHECK_THAT(watched.Wait(), Mentions("is empty"));
  std::filesystem::remove(folder.Path("t.toml"));
  CHECK_THAT(watched.Wait(), Mentions("is missing"));
  CHECK(watched.Foreground() == 10);
}

TEST_CASE("One bad key keeps all the running settings and is reported once") {
  const ScratchFolder folder;
  Watched watched(folder.Write("t.toml", CapsFile(10)));
  folder.Write("t.toml", CapsFile(20, "NumInMidground = -1\n"));
  CHECK(watched.Wait(2s) ==
        "keeping the running settings: " + folder.Path("t.toml") +
            ":3: PlayerClient.Networking.NumInMidground: must be a whole number from 0 to 20000, not -1\n");
  CHECK(watched.Foreground() == 10);

  folder.Write("t.toml", CapsFile(20));
  watched.Wait();
  CHECK(watched.Foreground() == 20);
}

TEST_CASE("A reload names the keys that need a restart and the edits that a flag shadows") {
  const ScratchFolder folder;
  Watched watched(folder.Write("t.toml", CapsFile(10)), {"PlayerClient.Networking.NumInForeground=5"});
  folder.Write("t.toml", CapsFile(20, "[Server]\nPort = 1\n"));
  const std::string log = watched.Wait();
  CHECK_THAT(log, Mentions("Server.Port changed from 7777 to 1, which needs a restart"));
  CHECK_THAT(log, Mentions("NumInForeground was edited, but --set overrides it: it stays 5"));
  CHECK(watched.settings.Current().port == 7777);
  CHECK(watched.Foreground() == 5);
}

}  // namespace throng
