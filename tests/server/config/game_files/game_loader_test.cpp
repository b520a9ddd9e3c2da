#include "server/config/game_files/game_loader.h"

#include "tests/support/catch.h"
#include "tests/support/levels.h"
#include "tests/support/scratch_folder.h"

namespace throng {
namespace {

constexpr const char* kHeader = "[Game]\nPawn = 'Hero'\n[Types.Hero]\n";

std::string ErrorIn(const std::string& text) {
  const ScratchFolder folder;
  folder.Write("game.toml", kHeader);
  folder.Write("more.toml", text);
  return ReplaceAll(ErrorOf(LoadGame(folder.Path())), folder.Path() + "/", "");
}

std::string ErrorInProperty(const std::string& fields) {
  return ReplaceAll(ErrorIn("[Types.A.Properties]\nP = { " + fields + " }"),
                    "more.toml:2: Types.A.Properties.P", "");
}

}  // namespace

TEST_CASE("The demo game has what its players expect") {
  const GameDefinition game = LoadGame(THRONG_SOURCE_DIR "/config/arena")->definition;
  const ActorType& player = game.Type(game.pawn_type);
  CHECK(player.name == "Player");
  CHECK(player.movement->run_speed == FromMetres(5));
  CHECK(player.precision == kDefaultPrecision);
  CHECK(player.Property(*player.FindProperty("Name")).level == Level::kForeground);
  CHECK(player.Property(*player.FindProperty("Hat")).level == Level::kMidground);
  CHECK(player.Property(*player.FindProperty("Emote")).level == Level::kBackground);
  CHECK(game.Ability(*game.FindAbility("Wave")).cooldown == 15 * kTickLength);
  CHECK(std::ranges::count(player.kit.abilities, *game.FindAbility("Polymorph")) == 0);
}

TEST_CASE("A game reads the same however it was split and spelt and saved") {
  const ScratchFolder clean;
  clean.Write("game.toml", std::string(kHeader) +
                               "Abilities = ['Big_Jump']\n[Types.Hero.Properties]\n"
                               "Hp = { Type = 'int', Min = 1, Max = 9, Level = 'Midground' "
                               "}\n[Abilities.Big_Jump]\nCooldown = 1\n");
  const ScratchFolder messy;
  messy.Write("a/b/JUMP.TOML", "\xef\xbb\xbf[abilities.Big_Jump]\r\ncool_down = 1.0\r\n");
  messy.Write(
      "game.toml",
      ToUtf16("[game]\r\npawn = 'hero'\r\n[TYPES.Hero]\r\nabilities = ['bigjump']\r\n"
              "[types.hero.properties.Hp]\r\ntype = 'Int'\r\nmin = 1\r\nmax = 9\r\nlevel = 'midground'"));
  for (const char* litter : {".#game.toml", "._game.toml", "..data/game.toml", "game.toml~", "notes.txt"})
    messy.Write(litter, "?");

  REQUIRE(ErrorOf(LoadGame(messy.Path())) == "(no error)");
  CHECK(*LoadGame(messy.Path()) == *LoadGame(clean.Path()));
}

TEST_CASE("A mistake in a game file names its file and line and key and cause") {
  CHECK(ErrorIn("[Abilities.A]\nColdown = 1") ==
        "more.toml:2: Abilities.A.Coldown: unknown key; did you mean Cooldown?");
  CHECK(ErrorIn("[Type.A]") == "more.toml:1: Type: unknown key; did you mean Types?");
  CHECK(ErrorIn("[Abilities.A]\nCooldown = inf") ==
        "more.toml:2: Abilities.A.Cooldown: must be a number from 0 to 86400, not inf");
  CHECK(ErrorIn("[Abilities.Wave]\n[Types.A]\nAbilities = ['Wav']") ==
        "more.toml:3: Types.A.Abilities: there is no \"Wav\"; did you mean Wave?");
  CHECK(ErrorIn("[Types.hero]") == "more.toml:1: Types.hero: already defined at game.toml:3");
  CHECK(ErrorIn("[Groups.A]\nNumInForeground = 1") == "more.toml:1: Groups.A: NumInMidground is missing");
  CHECK_THAT(ErrorIn("[Groups.proximity_based]"), Mentions("this group is built in"));
  CHECK_THAT(ErrorIn("[Types.A]\nGroup = 'Always'"), Mentions("more.toml:2: Types.A.Group: there is no"));
  CHECK(ErrorIn("[Game]") == "more.toml:1: Game: already defined at game.toml:1");
  CHECK_THAT(ErrorIn("[Types.'a b']"), Mentions("more.toml:1: Types.\"a b\": a name is a letter"));
  CHECK_THAT(ErrorIn("[[Types.A]]"), Mentions("must be a table, not an array"));
}

TEST_CASE("A name is suggested only when it is close") {
  CHECK(ErrorInProperty("Type = 'double'") ==
        ".Type: there is no \"double\"; the choices are bool, int, float, string, enum, angle, vector, "
        "rotation, actor, struct, array, map");
  CHECK_THAT(ErrorInProperty("Type = 'flaot'"), Mentions("did you mean float?"));
  CHECK(ErrorInProperty("Type = 'int', Size = 1") == ".Size: unknown key");

  const ScratchFolder folder;
  folder.Write("lua/hero.lua", "");
  const auto error_for = [&](const std::string& script) {
    folder.Write("game.toml", kHeader + ("Script = '" + script + "'"));
    return ErrorOf(LoadGame(folder.Path()));
  };
  CHECK_THAT(error_for("hero.lua"), Mentions("did you mean lua/hero.lua?"));
  CHECK_THAT(error_for("lua/dragon.lua"), Mentions("has no script") && !Mentions("did you mean"));
}

TEST_CASE("A stray byte in a game file or a script is refused with its line") {
  CHECK_THAT(ErrorIn("[Types.A]\n# Café, it\x92s"),
             Mentions("more.toml:2: this line has a byte that is not UTF-8"));
  const ScratchFolder folder;
  folder.Write("game.toml", kHeader);
  folder.Write("a.lua", "\r\n\r\nreturn 'Café' -- \xa9");
  CHECK_THAT(ErrorOf(LoadGame(folder.Path())), Mentions("a.lua:3: this line has a byte"));
}

TEST_CASE("A heightfield of 512 by 512 loads with every digit of each height and a line to each") {
  std::string heights;
  for (size_t x = 0; x < 512; ++x) heights += "        -1234.5678000000001,\r\n";
  std::string text = std::string(kHeader) + "[Maps.M.Heightfield]\r\nCellSize = 1\r\nHeights = [\r\n";
  for (size_t y = 0; y < 512; ++y) text += "    [\r\n" + heights + "    ],\r\n";
  const ScratchFolder folder;
  folder.Write("game.toml", ToUtf16(text + "]\r\n"));

  const Result<GameContent> game = LoadGame(folder.Path());
  REQUIRE(ErrorOf(game) == "(no error)");
  const auto& loaded = game->definition.map_geometries.at(0).field.heights;
  CHECK(std::ranges::count(loaded, FromMetres(-1234.5678)) == int64_t{512} * 512);
}

TEST_CASE("A property that cannot work says why") {
  CHECK(ErrorInProperty("Level = 'Midground'") == ": Type is missing");
  CHECK_THAT(ErrorInProperty("Type = 'string', Level = 'Background'"),
             Mentions("a string must be in the foreground"));
  CHECK_THAT(ErrorInProperty("Type = 'int', Level = 'Midground'"), Mentions("needs Min and Max"));
  CHECK_THAT(ErrorInProperty("Type = 'float', Min = 0, Max = 1, Level = 'Midground'"),
             Mentions("needs Min, Max and Step"));
  CHECK_THAT(ErrorInProperty("Type = 'float', Min = 0, Max = 1e9, Step = 0.001"),
             Mentions("more than 2^32 values"));
  CHECK_THAT(ErrorInProperty("Type = 'rotation', Level = 'Midground'"),
             Mentions("a rotation must be in the foreground"));
  CHECK_THAT(ErrorInProperty("Type = 'actor', Level = 'Background'"),
             Mentions("reference must be in the foreground"));
  CHECK_THAT(ErrorInProperty("Type = 'vector', Min = 0, Max = 1, Level = 'Midground'"),
             Mentions("needs Min, Max and Step"));
  CHECK_THAT(ErrorInProperty("Type = 'vector', Default = [1, 2]"),
             Mentions(".Default: must be three numbers"));
  CHECK(ErrorInProperty("Type = 'enum'") == ": an enum needs 1 to 256 Values");
  CHECK(ErrorInProperty("Type = 'enum', Values = ['a', 1]") ==
        ".Values: must be an array of names in quotes");
  CHECK(ErrorInProperty("Type = 'enum', Values = ['a', 'A']") == ": Values lists \"a\" twice");
  CHECK(ErrorInProperty("Type = 'int', Min = 2, Max = 1") == ": Min is greater than Max");
  CHECK(ErrorInProperty("Type = 'int', Min = 0, Max = 5, Default = 6") ==
        ".Default: must be a whole number from 0 to 5, not 6");
  CHECK_THAT(ErrorInProperty("Type = 'bool', Max = 1"), Mentions(".Max: unknown key"));
}

TEST_CASE("What far levels cannot carry is an error that says why") {
  CHECK(ErrorInProperty("Type = 'array', MaxLength = 2, Of = { Type = 'bool' }, Level = 'Midground'") ==
        ": an array must be in the foreground, because far levels carry only values of fixed size");
  CHECK_THAT(ErrorInProperty("Type = 'struct', Fields = { A = { Type = 'bool' } }, Level = 'Background'"),
             Mentions("a struct must be in the foreground, because"));
  CHECK_THAT(ErrorInProperty("Type = 'bool', OwnerOnly = true, Level = 'Midground'"),
             Mentions("an owner-only property must be in the foreground, because"));
}

TEST_CASE("A mistake in a struct or an RPC or a component or a map or a setting says where and why") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"Types.A.Properties.P = { Type = 'array', Of = { Type = 'int' } }",
       "Types.A.Properties.P: MaxLength is missing"},
      {"Types.A.Properties.P = { Type = 'struct' }", "Types.A.Properties.P: a struct needs 1 to 64 Fields"},
      {"Types.A.Properties.P = { Type = 'struct', Fields.F = { Type = 'bool' }, Default = { F = 1 } }",
       "Types.A.Properties.P.Default: F must be true or false"},
      {"Types.A.Properties.P = { Type = 'int', WritesPerSecond = 1 }",
       "Types.A.Properties.P: WritesPerSecond limits the owner"},
      {"Types.A.Rpcs.R = {}", "Types.A.Rpcs.R: Kind is missing"},
      {"Types.A.Rpcs.R = { Kind = 'Client', Callers = 'Anyone' }",
       "Types.A.Rpcs.R: only a Server RPC has Callers"},
      {"Types.A.Rpcs.R = { Kind = 'Client', Reliable = false, MaxBytes = 1001 }",
       "Types.A.Rpcs.R.MaxBytes: must be a whole number from 1 to 1000"},
      {"Types.A.Rpcs.R = { Kind = 'Client', CallsPerSecond = nan }",
       "Types.A.Rpcs.R.CallsPerSecond: must be a number"},
      {"Types.A.Rpcs.R = { Kind = 'Client', Arguments = [{ Type = 'int' }] }",
       "Types.A.Rpcs.R.Arguments[1]: Name is missing"},
      {"Types.A.Rpcs.R = { Kind = 'Client', Arguments = ['int'] }",
       "Types.A.Rpcs.R.Arguments: must be an array of tables"},
      {"Types.A = { Rpcs.P = { Kind = 'Client' }, Properties.P = { Type = 'int' } }",
       "Types.A.Rpcs.P: a property has this name too"},
      {"Types.A.Components = ['C']", "Types.A.Components: there is no \"C\""},
      {"Types.A.Components = { C = 'C' }", "Types.A.Components.C: there is no \"C\""},
      {"Types.A.Components = { C = [] }", "Types.A.Components.C: must list at least one component"},
      {"Components.C.Group = 'X'", "Components.C.Group: unknown key"},
      {"Types.A.Script = 'a.lua'", "Types.A.Script: the game folder has no script \"a.lua\""},
      {"Maps.M.Actors = [{ Type = 'Hero', Position = [0, nan, 0] }]",
       "Maps.M.Actors[1].Position: must be three numbers from -100000 to 100000"},
      {"Maps.M.Actors = [{ Type = 'Hero' }, { Type = 'Hero', Position = [100001, 0, 0] }]",
       "Maps.M.Actors[2].Position: must be three"},
      {"Maps.M.Actors = [{ Type = 'Hero', Values = { Hp = 1 } }]",
       "Maps.M.Actors[1].Values: Hero has no property \"Hp\""},
      {"Abilities.A.CanExecute.BlockingTags = ['State.Stuned']\nEffects.E = { Duration = 1, GrantedTags = "
       "['State.Stunned'] }",
       "Abilities.A.CanExecute.BlockingTags: no effect, type or montage has the tag State.Stuned; did you "
       "mean "
       "State.Stunned?"},
      {"Abilities.A.Cost.Mana = 1", "Abilities.A.Cost.Mana: the game has no such attribute"},
      {"Abilities.A.Range = 5", "Abilities.A.Range: needs the Targeting Actor or Point"},
      {"Abilities.A.SyncDelay = nan", "Abilities.A.SyncDelay: must be a number"},
      {"Abilities.A.Predicted = ['All']", "Abilities.A.Predicted: there is no \"All\""},
      {"Abilities.A.Parameters.P = { Type = 'array', MaxLength = 999, Of.Type = 'int' }",
       "Abilities.A: an ability has at most 64 Parameters, which take"},
      {"Effects.E.Duration = 'Long'", "Effects.E.Duration: must be seconds or \"Infinite\""},
      {"Effects.E.GrantedTags = ['A']", "Effects.E.GrantedTags: needs a Duration"},
      {"Effects.E.Tags = ['A..B']", "Effects.E.Tags: a tag is names joined by dots"},
      {"Effects.E.Modifiers = [{ Attribute = 'H', Add = 1, Multiply = 2 }]\nAttributes.H = {}",
       "Effects.E.Modifiers[1]: a modifier has one of"},
      {"Attributes.H.Level = 'Midground'", "Attributes.H: an attribute outside the foreground needs a Max"},
      {"Attributes.H.CappedBy = 'H'", "Attributes.H: CappedBy names an attribute that has a cap itself"},
      {"Types.A.Attributes.H = 11\nAttributes.H.Max = 10",
       "Types.A.Attributes.H: must be a number from 0 to 10"},
      {"Types.A.Inventory = { Slots = 1, Items = ['I', 'J'] }\nItems = { I = {}, J = {} }",
       "Types.A.Inventory.Slots: must be a whole number from 2"},
      {"Settings.S = { Type = 'actor' }", "Settings.S: a setting is a bool"},
      {"Settings.S = { Type = 'float', Default = inf }", "Settings.S.Default: must be a number"}};
  for (const auto& [text, error] : mistakes) CHECK_THAT(ErrorIn(text), Mentions("more.toml:1: " + error));

  CHECK_THAT(
      ErrorIn("Types.A.Properties.P = { Type = 'array', MaxLength = 50000, Of = { Type = 'string' } }"),
      Mentions("could take more than 1048576 bytes"));
  std::string choices;
  for (char slot = 'A'; slot <= 'Z'; ++slot)
    choices += std::string("Types.A.Components.") + slot + " = ['X', 'Y']\n";
  CHECK_THAT(ErrorIn(choices + "Components = { X = {}, Y = {} }"),
             Mentions("counting each choice of components as one"));
}

TEST_CASE("A game may reach each limit on its size but not pass it") {
  const auto many = [](size_t count, const std::string& line) {
    std::string text;
    for (size_t i = 0; i < count; ++i) text += ReplaceAll(line, "#", std::to_string(i)) + "\n";
    return text;
  };
  CHECK(ErrorIn(many(kMaxDeclaredTypes - 1, "[Types.T#]")) == "(no error)");
  CHECK_THAT(ErrorIn(many(kMaxDeclaredTypes, "[Types.T#]")), Mentions("at most 256 Types"));
  CHECK(ErrorIn(many(kMaxProperties, "Types.A.Properties.P#.Type = 'int'")) == "(no error)");
  CHECK_THAT(ErrorIn(many(kMaxProperties + 1, "Types.A.Properties.P#.Type = 'int'")),
             Mentions("at most 64 properties"));

  CHECK_THAT(ErrorIn(many(kMaxPropertyWords / 3 + 1, "Types.A.Properties.P#.Type = 'vector'")),
             Mentions("more than 64 values"));

  const std::string wordy = "Types.T#.Properties.P = { Type = 'string', MaxBytes = 1024, Default = '" +
                            std::string(1024, 'x') + "' }";
  CHECK(ErrorIn(many(kMaxDeclaredTypes - 1, wordy)) == "(no error)");

  // Each type's default takes nearly a million bytes.
  const std::string library =
      "Types.T#.Properties.P = { Type = 'array', MaxLength = 970, Of = { Type = 'struct', Fields.Text = { "
      "Type = 'string', MaxBytes = 1024, Default = '" +
      std::string(1024, 'x') + "' } }, Default = [" + many(970, "{},") + "] }";
  const std::string hills =
      "[Maps.Hills.Heightfield]\nOrigin = [0, 0, 0]\nCellSize = 1\nHeights = " + RandomHeights(400);
  CHECK(ErrorIn(many(67, library)) == "(no error)");
  CHECK_THAT(ErrorIn(many(67, library) + hills), Mentions("bytes that a client is sent"));
}

TEST_CASE("A folder that holds no game says so") {
  const ScratchFolder folder;
  CHECK_THAT(ErrorOf(LoadGame(folder.Path())), Mentions("has a [Game] table"));
  CHECK_THAT(ErrorOf(LoadGame(folder.Path("none"))),
             Mentions("cannot read the game folder (Game.Path): No such file"));
  std::filesystem::create_directory_symlink(".", folder.Path("loop"));
  CHECK_THAT(ErrorOf(LoadGame(folder.Path())), Mentions("nest more than"));
}

}  // namespace throng
