#include <rapidcheck.h>

#include "tests/support/games.h"

namespace throng {
namespace {

std::string BagsToml() {
  const std::string item =
      R"(Type = "struct", Fields = { Name = { Type = "string" }, Count = { Type = "int" },)"
      R"( Gems = { Type = "array", MaxLength = 9, Of = { Type = "struct", Fields = { Cut = { Type = "int" } } } } })";
  const std::string list = "Type = 'array', MaxLength = 9, Of = { " + item + " }";
  return "[Types.Player.Properties]\nBag = { " + list + " }\nChest = { " + list + " }\nHand = { " + item +
         R"( }
    Numbers = { Type = "array", MaxLength = 20000, Of = { Type = "int" } }
    Notes = { Writer = "Owner", Type = "array", MaxLength = 4, Of = { Type = "struct", Fields = { Text = { Type = "string" } } } })";
}

// The script has the new Players `p` and `q`, and `names`, which lists a bag.
constexpr const char* kTwoPlayers =
    "local p, q = Throng.Spawn('Player'), Throng.Spawn('Player') "
    "local function names(bag) local text = '' for _, it in ipairs(bag) do text = text .. it.Name .. "
    "it.Count end "
    "return text end ";

std::string WithBags(const std::string& body, const std::string& top = "") {
  Stage stage(
      SmallGame(BagsToml(), {{"game.lua", top + " function T:OnStart() " + kTwoPlayers + body + " end"}}));
  stage.Run(500ms);
  return stage.log;
}

// Makes the same random moves on two actors and on two plain tables, and compares all that can be reached,
// including which tables are one and the same.
constexpr const char* kAgainstPlainTables = R"(
  local function item(n) return { Name = "i" .. n % 7, Count = n % 5, Gems = { { Cut = n % 3 } } } end
  local function copy(t)
    if type(t) ~= "table" then return t end
    local new = {} for key, value in pairs(t) do new[key] = copy(value) end return new
  end
  local function by_name(a, b) return a.Name < b.Name end

  local function move(side, r)
    local owner, other, kept = side[r[2] % 2 + 1], side[r[3] % 2 + 1], side.kept
    local key, other_key = r[4] % 2 == 0 and "Bag" or "Chest", r[5] % 2 == 0 and "Bag" or "Chest"
    local bag, slot = owner[key], r[6] % #kept + 1
    local held, i, j = kept[slot], r[7] % math.max(#bag, 1) + 1, r[8] % math.max(#bag, 1) + 1
    local moves = {
      function() kept[slot] = bag[i] or held end,
      function() kept[slot] = table.remove(bag, i) or held end,
      function() kept[slot] = table.remove(bag) or held end,
      function() kept[slot] = item(r[9]) end,
      function() kept[slot] = owner.Hand end,
      function() if #bag < 9 then table.insert(bag, held) end end,
      function() if #bag < 9 then table.insert(bag, i, held) end end,
      function() if #bag < 9 then table.insert(bag, i, item(r[9])) end end,
      function() if #bag < 9 then bag[#bag + 1] = item(r[9]) end end,
      function() held.Count = held.Count + 1 end,
      function() held.Name = "n" .. r[9] % 9 end,
      function() if bag[i] then bag[i].Count = r[9] % 100 end end,
      function() bag[i] = held end,
      function() if bag[i] then bag[i], bag[j] = bag[j], bag[i] end end,
      function() table.sort(bag, by_name) end,
      function() table.move(bag, i + 1, #bag, i) bag[#bag] = nil end,
      function()
        local count, last = #bag, 0
        for k = 1, count do if bag[k].Count % 2 == 0 then last = last + 1 bag[last] = bag[k] end end
        for k = last + 1, count do bag[k] = nil end
      end,
      function() table.move(bag, 3, #bag + 2, 1) end,
      function() for k in pairs(held.Gems) do held.Gems[k] = nil end end,
      function()
        local into = other[other_key]
        if into ~= bag and #into + #bag <= 9 then for k, it in ipairs(bag) do table.insert(into, it) bag[k] = nil end end
      end,
      function() if bag[i] then kept[slot], bag[i] = bag[i], nil bag[i] = bag[i] or held end end,
      function() owner.Hand = held end,
      function() owner[key], other[other_key] = other[other_key], bag end,
      function() owner[key] = other[other_key] end,
      function() side.list = bag end,
      function() if #side.list < 9 then table.insert(side.list, 1, held) end end,
      function()
        local rest = {} for _, it in pairs(bag) do if it.Count % 3 > 0 then table.insert(rest, 1, it) end end
        owner[key] = rest
      end,
      function() if #held.Gems < 9 then table.insert(held.Gems, 1, side.gem) end end,
      function() side.gem = table.remove(held.Gems, 1) or { Cut = 0 } end,
      function() side.gem = held.Gems[1] or side.gem end,
      function() side.gem.Cut = side.gem.Cut + 1 end,
      function() table.sort(held.Gems, function(a, b) return a.Cut > b.Cut end) end,
      function() held.Gems = owner.Hand.Gems end,
    }
    moves[r[1] % #moves + 1]()
  end

  local function describe(side)
    local words, numbers, count = {}, {}, 0
    local function walk(value)
      if type(value) ~= "table" or numbers[value] then return table.insert(words, numbers[value] or value) end
      count = count + 1
      numbers[value] = "#" .. count
      table.insert(words, "{")
      for key, part in pairs(value) do table.insert(words, key) walk(part) end
      table.insert(words, "}")
    end
    for _, owner in ipairs(side) do walk({ owner.Bag, owner.Chest, owner.Hand }) end
    walk({ side.kept, side.list, side.gem })
    return table.concat(words, " ")
  end

  -- Between calls a table is in one place.
  local function separate(side)
    local seen = {}
    local function walk(parent, key)
      if type(parent[key]) ~= "table" then return end
      if seen[parent[key]] then parent[key] = copy(parent[key]) end
      seen[parent[key]] = true
      for inner in pairs(parent[key]) do walk(parent[key], inner) end
    end
    for _, owner in ipairs(side) do walk(owner, "Bag") walk(owner, "Chest") walk(owner, "Hand") end
  end

  function T:OnStart()
    local function plain() return { Bag = {}, Chest = {}, Hand = { Name = "", Count = 0, Gems = {} } } end
    self.sides = { { Throng.Spawn("Player"), Throng.Spawn("Player") }, { plain(), plain() } }
    for _, side in ipairs(self.sides) do side.kept, side.list, side.gem = { item(1), item(2), item(3) }, {}, { Cut = 9 } end
  end

  function T:OnTick()
    for _ = 1, 12 do
      local r = {} for n = 1, 9 do r[n] = math.random(1000000) end
      for _, side in ipairs(self.sides) do move(side, r) end
    end
    local real, plain = describe(self.sides[1]), describe(self.sides[2])
    print(real == plain and "same" or real .. " is not " .. plain)
    for _, side in ipairs(self.sides) do separate(side) end
  end)";

}  // namespace

TEST_CASE("Structs and arrays of properties behave as plain tables do under random moves") {
  const GameFiles game = SmallGame(BagsToml(), {{"game.lua", kAgainstPlainTables}});
  CHECK(rc::check([&](uint64_t seed) {
    HarnessOptions options;
    options.server.seed = seed;
    Lines lines;
    Stage stage(game, options);
    stage.Run(400ms);
    std::istringstream log(stage.log);
    for (std::string line; std::getline(log, line); lines.push_back(line))
      RC_ASSERT(line.substr(line.find(' ')) == " same");
    RC_ASSERT(lines.size() >= 12U);
  }));
}

TEST_CASE(
    "A struct that a script keeps follows its item through a remove and a sort and into another array") {
  CHECK(
      WithBags(R"(p.Bag = { { Name = "c", Count = 20 }, { Name = "b", Count = 1 }, { Name = "a", Count = 2 } }
    local c, b = p.Bag[1], p.Bag[2]
    table.sort(p.Bag, function(x, y) return x.Name < y.Name end)
    c.Count = 25
    table.insert(q.Bag, table.remove(p.Bag, 2))
    local new = { Name = "d" } table.insert(p.Bag, 1, new) new.Count = 4
    Throng.After(0, function() b.Count = 7 print(names(p.Bag), names(q.Bag)) end))") ==
      "game.lua:7: d4a2c25 b7\n");
}

TEST_CASE("One table that is given to two players ties them together only until the call ends") {
  CHECK(WithBags(R"(local reward = { Name = "a", Count = 1 }
    table.insert(p.Bag, reward) table.insert(q.Bag, reward) reward.Count = 2
    Throng.After(0, function() q.Bag[1].Count = 3 reward.Count = 4 print(names(p.Bag), names(q.Bag)) end))") ==
        "game.lua:3: a4 a3\n");
}

TEST_CASE("A table from the top of a file is copied and never changed") {
  CHECK(WithBags(R"(p.Bag, q.Bag = KIT, KIT
    p.Bag[1].Count = 5
    print(names(p.Bag), names(q.Bag), names(KIT)))",
                 "local KIT = { { Name = 'a', Count = 1 } }") == "game.lua:3: a5 a1 a1\n");
}

TEST_CASE("An object of a class keeps its methods and its defaults in an array and out of it") {
  CHECK(WithBags(R"(local a, b = Item.New("a"), Item.New("b")
    p.Bag = setmetatable({ b, a }, { __index = function(bag, key) return key == "last" and bag[#bag] or nil end })
    a:Use() p.Bag[2]:Use() table.sort(p.Bag)
    print(names(p.Bag), tostring(a), getmetatable(a) == Item, p.Bag.last == b, p.Bag[3], (pcall(function() a.Use = 1 end)))
    table.remove(p.Bag, 1):Use()
    Throng.After(0, function() b:Use() print(names(p.Bag), tostring(a), getmetatable(a) == Item) end))",
                 "local Stack = { Count = 5 } Stack.__index = Stack "
                 "local Item = setmetatable({}, Stack) Item.__index = Item "
                 "function Item.New(name) return setmetatable({ Name = name }, Item) end "
                 "function Item:Use() self.Count = self.Count - 1 end "
                 "function Item:__tostring() return self.Name .. 'x' .. self.Count end "
                 "function Item.__lt(x, y) return x.Name < y.Name end") ==
        "game.lua:4: a3b5 ax3 true true nil false\ngame.lua:6: b4 ax2 true\n");
}

TEST_CASE("A copy of an object is of the same class and a spawn takes an object's defaults") {
  CHECK(WithBags(
            R"(p.Bag = KIT
    q.Bag, q.Hand = p.Bag, p.Bag[1]
    local r = Throng.Spawn("Player", { Values = { Bag = { setmetatable({ Name = "b" }, Item) } } })
    Throng.After(0, function()
      p.Bag[1]:Use() q.Bag[1]:Use() q.Bag[1]:Use() q.Hand:Use()
      print(names(p.Bag), names(q.Bag), q.Hand.Count, names(r.Bag), names(KIT)) end))",
            "local Item = { Count = 5, Use = function(it) it.Count = it.Count - 1 end } Item.__index = Item "
            "local KIT = { setmetatable({ Name = 'a' }, Item) }") == "game.lua:6: a4 a3 4 b5 a5\n");
}

TEST_CASE("A gap in an array is nil until the call ends or the array is copied and then closes") {
  CHECK(WithBags(R"(p.Bag = { { Name = "a" }, { Name = "b" }, { Name = "c" }, { Name = "d" }, { Name = "e" } }
    local b, c = p.Bag[2], p.Bag[3]
    p.Bag[2] = nil b.Count = 7
    local keys = "" for key in pairs(p.Bag) do keys = keys .. key end
    table.remove(p.Bag, 1)
    local shifted = p.Bag[1] == nil and p.Bag[2] == c
    q.Bag = p.Bag
    q.Bag = { { Name = names(q.Bag) } }
    p.Bag[2] = nil
    Throng.After(0, function() c.Count = 3 print(keys, shifted, names(p.Bag), names(q.Bag)) end))") ==
        "game.lua:10: 1345 true c3e0 c0d0e00\n");
}

TEST_CASE("An insert that fails leaves the array as it was") {
  CHECK(WithBags(R"(p.Bag = { { Name = "a" }, { Name = "b" } }
    print(pcall(table.insert, p.Bag, 1, { Name = 5 }), pcall(table.insert, p.Bag, 1, nil), pcall(table.insert, p.Bag, 4, {}), names(p.Bag)))") ==
        "game.lua:2: false false false a0b0\n");
}

TEST_CASE("A call that runs out of budget while it shuffles an array neither repeats nor loses an element") {
  CHECK_THAT(WithBags(R"(for i = 1, 3000 do p.Numbers[i] = i end
    Throng.After(0, function() while true do table.insert(p.Numbers, 1, #p.Numbers + 1) table.sort(p.Numbers) end end)
    Throng.After(0.2, function()
      local sum, n = 0, #p.Numbers for _, number in ipairs(p.Numbers) do sum = sum + number end
      print(n > 3000, sum == n * (n + 1) // 2)
    end))"),
             Mentions("(in a timer)\ngame.lua:5: true true\n"));
}

TEST_CASE("A struct and an array keep their last values when their actor is destroyed") {
  CHECK(WithBags(R"(p.Bag = { { Name = "a", Count = 1 } }
    local bag = p.Bag
    p:Destroy()
    bag[1].Count = 2 q.Bag = bag
    print(names(q.Bag)))") == "game.lua:5: a2\n");
}

TEST_CASE("A list that is in a property still serves wherever a list does") {
  CHECK(WithBags(R"(local list = { 3, 4, 5 }
    for key, number in pairs(list) do p.Numbers = list q.Numbers[key] = number end
    p:SetPosition(list)
    print(table.concat(q.Numbers, ","), p:GetPosition(), next(list, 2)))") ==
        "game.lua:4: 3,4,5 (3, 4, 5) 3 5\n");
}

TEST_CASE("A struct that a script keeps does not write to what an owner has put in its place") {
  Stage stage(SmallGame(BagsToml(), {{"player.lua", R"(function T:OnBeginPlay()
      self.Notes = { { Text = "same" }, { Text = "old" } }
      self.first, self.second = self.Notes[1], self.Notes[2]
    end
    function T:OnOwnerWrite() print(self.second.Text) self.first.Text, self.second.Text = "kept", "stale" end)"}}));
  const Viewer& viewer = stage.Join();
  const auto notes = [](const char* first, const char* second) {
    return Value{List{Record{{"Text", first}}, Record{{"Text", second}}}};
  };
  REQUIRE(viewer.Write(viewer.client.Pawn(), "Notes", notes("same", "new")));
  stage.Run(1s);
  CHECK(stage.log == "player.lua:5: old\n");
  CHECK(viewer.Read(viewer.client.Pawn(), "Notes") == notes("kept", "new"));
}

TEST_CASE("The items of many actors do not use up the memory of the scripts") {
  HarnessOptions options;
  options.server.scripts.limits.bytes = 1 << 20;
  Stage stage(SmallGame(BagsToml(), {{"game.lua", R"(function T:OnTick()
      for _ = 1, 50 do
        local bag = Throng.Spawn("Player").Bag
        for i = 1, 9 do bag[i] = { Count = i } local _ = bag[i].Gems end
      end
    end)"}}),
              options);
  stage.Run(1s);
  CHECK(stage.GetWorld().ActorCount() >= 1500);
  CHECK(stage.log == "");
}

}  // namespace throng
