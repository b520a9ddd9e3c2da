local function the_boss() return Throng.GetActors("Boss")[1] end

-- Returns what the service holds, by path. It is down while that has `is_down`.
local function stand_in_for_saves(stored)
  StandIn("Saves", function(request)
    if stored.is_down then return "timeout" end
    if request.Method == "PUT" then stored[request.Path] = request.Body end
    return stored[request.Path] and 200 or 404, stored[request.Path]
  end)
  return stored
end

Test("the door opens for a hero, and shuts behind it", function()
  local hero, door = Join(), Throng.GetActors("Door")[1]
  hero:WalkTo(Vector(-2, 0, 0))
  ExpectNear(hero:See(door).Position.Z, 3, 0.1)
  hero:WalkTo(Vector(6, 0, 0))
  WaitUntil(function() return door:GetPosition().Z == 0 end)
end)

Test("the boss leaves the camp alone, and hunts down a hero who hides in its lair", function()
  local hero = Join()
  Wait(5)
  ExpectNear(the_boss():GetPosition(), Vector(22, 0, 0), 0.1)

  hero:GetPawn():Teleport(Vector(11, 0, 0))
  WaitUntil(function() return hero:GetPawn():HasTag("Down") end, 30)
  WaitUntil(function() return hero:GetPawn():GetAttribute("Health") == 100 end)
  Expect(hero:GetPawn():GetPosition().X < 0, "the hero is back in the camp")
end)

Test("two heroes slay the boss without hurting each other, take its gold, and see it return", function()
  local heroes, boss = { Join(), Join() }, the_boss()
  for _ = 1, 6 do
    for _, hero in ipairs(heroes) do hero:GetPawn():Teleport(boss:GetPosition() - Vector(1.5, 0, 0), 0) end
    Wait(0.2)
    for _, hero in ipairs(heroes) do ExpectEqual(hero:Cast("Slash"), "accepted") end
    Wait(0.4)
  end
  Expect(not boss:IsValid(), "the boss is slain")
  ExpectEqual(#heroes[2]:GetCalls("Slain"), 1)

  local loot = Throng.GetActors("Loot")[1]
  local gold = heroes[1]:GetPawn().Gold + loot.Gold
  heroes[1]:WalkTo(loot:GetPosition())
  Expect(heroes[1]:GetPawn().Gold >= gold and not loot:IsValid(), "the loot is taken")
  WaitUntil(the_boss, 30)
end)

Test("gold is saved, and is there on the next visit", { Services = { "Saves" } }, function()
  local stored = stand_in_for_saves({})
  local hero = Join({ Account = "first" })
  hero:GetPawn():Earn(12)
  hero:Leave()
  Wait(1)
  ExpectEqual(stored["/first"], { Gold = 12 })

  hero = Join({ Account = "first" })
  WaitUntil(function() return hero:GetPawn().Gold == 12 end)
end)

Test("an outage of the service loses no gold", { Services = { "Saves" } }, function()
  local stored = stand_in_for_saves({ ["/first"] = { Gold = 100 }, is_down = true })
  local hero = Join({ Account = "first" })
  hero:GetPawn():Earn(5)
  hero:Leave()
  Wait(60)
  stored.is_down = false
  WaitUntil(function() return stored["/first"].Gold == 105 end)
end)
