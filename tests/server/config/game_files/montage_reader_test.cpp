#include "tests/support/games.h"

namespace throng {

TEST_CASE("A mistake in a montage or an attack or the terrain says where and why") {
  const std::string swing =
      "Attributes.Health = {}\nMontages.M = { Length = 1, Actions = [{ Kind = 'Hit' }] }\n";
  const std::string attack = "Attacks.A = { Kind = 'Light', Montage = 'M', Damage.Health = 1, ";
  const auto [text, error] = GENERATE_COPY(table<std::string, std::string>({
      {"Montages.M = {}", "Length"},
      {"Montages.M.Length = nan", "Montages.M.Length: must be"},
      {"Montages.M = { Length = 1, Sections = [{ Name = 'A', Next = 'B' }] }", "Next"},
      {"Montages.M = { Length = 1, Sections = [{ Name = 'A' }, { Name = 'B', Start = 1 }] }",
       "before the Length"},
      {"Montages.M = { Length = 1, Sections = [{ Name = 'A' }, { Name = 'a', Start = 0.5 }] }",
       "another section is named a"},
      {"Montages.M = { Length = 1, Sections = [{ Name = 'A', OnRelease = 'A' }] }",
       "OnRelease must name another section"},
      {"Montages.M = { Length = 1, Actions = [{ Kind = 'Hit', End = 1.5 }] }",
       "within the montage's Length of 1"},
      {"Montages.M = { Length = 1, Actions = [{ Kind = 'Hit', Start = 0.5, End = 0.501 }] }",
       "at least a step"},
      {"Montages.M = { Length = 1, Actions = [{ Kind = 'Event', Start = 0 }] }", "Name"},
      {"Montages.M = { Length = 1, Moves = [{ Forward = 500 }] }", "at most 2 m and 170 degrees in a step"},
      {"Montages.M.RootMotion = [[0], [0, inf]]", "number 2 of step 2"},
      {"Montages.M = { Length = 0.02, RootMotion = [[0], [0], [0]] }", "more than the Length"},
      {"Montages.M.Length = 1\nAbilities.B.Montage = { Name = 'M', StartTime = 2 }",
       "not within the section"},
      {"Montages.Wave.Length = 1\nAbilities.B.Montage = 'Wav'", "Wave"},
      {swing + attack + "Shape.Reach = 1 }", "an Arc, for a sector, or a Width"},
      {swing + attack + "Shape = { Reach = 1, Arc = 9 }, FollowUps.Light = 'A' }", "M has no Combo action"},
      {swing + attack + "Shape = { Reach = 1, Arc = 9 }, Charge = { Time = 1, Power = 2 } }",
       "section with an OnRelease"},
      {"Montages.M = { Length = 1, Actions = [{ Kind = 'Combo', End = 0.05 }] }\nAbilities.B.Montage = { "
       "Name = 'M', Rate = 4 }",
       "would step over a window"},
      {"Maps.M.Boxes = [{ Size = [1, 0, 1] }]", "each side must be from 0.01"},
      {"Maps.M.Heightfield = { CellSize = 1, Heights = [[0, 0], [0, 0, 0]] }",
       "row 2 has 3 heights, and the first has 2"},
      {"Maps.M.Heightfield = { CellSize = 1, Heights = [[0, 0], [0, nan]] }", "a height in row 2"},
  }));
  GameFiles files = SmallGame("");
  files["more.toml"] = text;
  const std::string said = ErrorOf(LoadGameOf(files));
  CAPTURE(text);
  CHECK(said.starts_with("more.toml:"));
  CHECK_THAT(said, Mentions(error));
}

}  // namespace throng
