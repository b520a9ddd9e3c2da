#include "tests/support/games.h"

namespace throng {

TEST_CASE("A repeating timer and a chain of timers keep their remainder") {
  const auto [start, count] =
      GENERATE(table<std::string, int>({{"Throng.Every(0.25, count)", 40},
                                        {"Throng.Every(0.05, count)", 200},
                                        {"Throng.Every(0.02, count)", 500},
                                        {"Throng.Every(1 / 30, count)", 300},
                                        {"Throng.Every(0, count)", 300},
                                        {"Throng.Spawn('Player'):Every(0.7, count)", 14},
                                        {"chain(0.25)", 40},
                                        {"chain(0.05)", 200},
                                        {"chain(0)", 300}}));
  Stage stage(SmallGame("", {{"game.lua", R"(function T:OnStart()
      self.calls = 0
      local function count() self.calls = self.calls + 1 end
      local function chain(seconds) Throng.After(seconds, function() count() chain(seconds) end) end )" +
                                              start + R"(
    end
    function T:OnTick() if Throng.GetTime() == 10 then print(self.calls) end end)"}}));
  stage.Run(11s);
  CAPTURE(start);
  CHECK(stage.log == "game.lua:6: " + std::to_string(count) + "\n");
}

TEST_CASE("Delays in a row of an ability's script keep their remainder") {
  const std::string waits =
      GENERATE("for _ = 1, 50 do e:WaitForDelay(0.04) end", "for _ = 1, 16 do e:WaitForDelay(0.125) end",
               "for _ = 1, 120 do e:WaitForDelay(1 / 60) end", "for _ = 1, 120 do e:WaitForDelay(0) end");
  Stage stage(
      SmallGame("Abilities = ['Beam']\n[Abilities.Beam]\nScript = 'beam.lua'",
                {{"game.lua", "function T:OnStart() Throng.Spawn('Player'):ExecuteAbility('Beam') end"},
                 {"beam.lua", "function T:ExecuteRemote(e) " + waits + " print(Throng.GetTime()) end"}}));
  stage.Run(4s);
  CAPTURE(waits);
  CHECK(stage.log == "beam.lua:1: 2.0\n");
}

}  // namespace throng
