local function the_match() return Throng.GetActors("Match")[1] end
local function health_of(player) return player:GetPawn():GetAttribute("Health") end

-- In a row along X, facing that way. There is a wall across the row at y = 0, and none at 12.
local function line_up(y, ...)
  for place, player in ipairs({ ... }) do player:GetPawn():Teleport(Vector(8 * place - 12, y, 0), 0) end
  Wait(1)
end

local function fire(player, shots)
  for _ = 1, shots do
    ExpectEqual(player:Cast("Fire"), "accepted")
    Wait(0.3)
  end
end

Test("the teams stay even, and one too many watches until there is room", { Settings = { TeamSize = 1, RoundSeconds = 5 } }, function()
  local red, blue, spectator = Join(), Join(), Join()
  ExpectEqual({ red:GetPawn().Team, blue:GetPawn().Team }, { "Red", "Blue" })
  ExpectEqual(spectator:GetPawn(), nil)
  ExpectEqual(spectator:See(blue:GetPawn()).Properties.Team, "Blue")
  red:Leave()
  WaitUntil(function() return spectator:GetPawn() end, 11)
  ExpectEqual(spectator:GetPawn().Team, "Red")
  spectator:Leave()
  ExpectEqual(#Throng.GetActors("Soldier"), 1)
end)

Test("a shot passes a friend, hits a foe, and stops at a wall", function()
  local red, blue, friend = Join(), Join(), Join()
  line_up(12, red, friend, blue)
  fire(red, 1)
  ExpectEqual(health_of(friend), 100)
  local left = health_of(blue)
  Expect(left < 100)

  line_up(0, red, blue)
  fire(red, 1)
  ExpectEqual(health_of(blue), left)
end)

Test("a slow link hits a runner where it sees it", function()
  local red, blue = Join({ Link = { RoundTrip = 0.25 } }), Join()
  line_up(14, red, blue)
  blue:Move(0, -1)
  Wait(0.8)
  local way = red:See(blue:GetPawn()).Position - red:See(red:GetPawn()).Position
  red:Look(math.deg(math.atan(way.Y, way.X)))
  fire(red, 1)
  Expect(health_of(blue) < 100)
end)

Test("a kill is scored, and the victim comes back at its base", function()
  local red, blue = Join(), Join()
  line_up(12, red, blue)
  fire(red, 3)
  ExpectEqual(blue:Request("Fire"), "blocked")
  ExpectEqual(blue:GetCalls("Killed"), { { "Soldier 1", "Soldier 2" } })
  ExpectEqual(blue:See(the_match()).Properties.Scores["Soldier 1"], { Kills = 1, Deaths = 0 })
  WaitUntil(function() return health_of(blue) == 100 end)
  ExpectNear(blue:GetPawn():GetPosition().X, 20, 0.1)
end)

Test("a round ends by kills or by time", { Settings = { KillsToWin = 1, RoundSeconds = 20 } }, function()
  local red, blue = Join(), Join()
  line_up(12, red, blue)
  fire(red, 3)
  WaitUntil(function() return the_match().Round == 2 end)
  ExpectEqual(the_match().Kills, { Red = 0, Blue = 0 })
  Wait(21)
  ExpectEqual(blue:GetCalls("RoundOver"), { { "Red" }, { "Draw" } })
end)
