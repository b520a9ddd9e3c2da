-- Arena's rules. Run them with `throng test config/throng.toml`.
local function first(type) return Throng.GetActors(type)[1] end

local function call(player, ...)
  player:Call(...)
  Wait(1)
end

Test("players talk, greet, point and plant banners", function()
  local speaker, listener = Join(), Join()
  local pawn = speaker:GetPawn()
  pawn:Teleport(Vector(), 0)
  listener:GetPawn():Teleport(Vector(3, 0, 0))
  speaker:Set(pawn, "Name", "Town Crier")
  call(speaker, pawn, "Say", "hello")
  call(speaker, pawn, "Greet")
  call(speaker, pawn, "Point", Vector(1, 2, 3))
  for _ = 1, 3 do
    call(speaker, pawn, "PlantBanner", "onward")
    Wait(1)
  end
  ExpectEqual(listener:GetCalls("Said"), { { "hello" } })
  ExpectEqual(listener:GetCalls("Tell"), { { "Someone greets you." } })
  ExpectNear(listener:GetCalls("Pointed")[1][1], Vector(1, 2, 3), 0.01)
  ExpectEqual(speaker:GetCalls("Tell"), { { "That name is taken." }, { "A banner costs 5 coins." } })
  ExpectEqual(listener:See(first("Banner")).Properties.Bearer, pawn)
  speaker:Set(first("Banner"), "Swing", 90)
  WaitUntil(function() return first("Banner").Swing == 90 end)
end)

Test("players sprint, crouch and slow one another", function()
  local runner, caster = Join(), Join()
  local function speed() return runner:See(runner:GetPawn()).Attributes.Speed end
  ExpectEqual(runner:Cast("Sprint"), "accepted")
  ExpectEqual(speed(), 8)
  ExpectEqual(runner:Cast("Crouch"), "accepted")
  ExpectEqual(speed(), 2.5)
  caster:Equip(5)
  ExpectEqual(caster:Cast("Frost", runner:GetPawn()), "accepted")
  Wait(1)
  ExpectEqual(speed(), 1)
  Expect(caster:See(runner:GetPawn()).Tags["State.Crouching"])
end)

Test("players ride, spectate and come back with their coins", function()
  local player = Join()
  local hero = player:GetPawn()
  call(player, hero, "PlantBanner", "home")
  call(player, hero, "Mount")
  local horse = player:GetPawn()
  ExpectEqual(player:See(hero).Parent, horse)
  player:Move(0, -1)
  Wait(3)
  Expect(hero:GetPosition().Y < -20)
  call(player, horse, "Dismount")
  ExpectEqual(player:GetPawn(), hero)

  call(player, hero, "Mount")
  call(player, hero, "Spectate")
  ExpectEqual({ player:GetPawn(), player:See(hero) }, {})
  call(player, first("Chest"), "Open")
  call(player, first("Scoreboard"), "Play")
  ExpectEqual(player:See(player:GetPawn()).Properties["Purse.Coins"], 5)
end)

Test("teams have a channel and plans of their own, and are credited with their kills", function()
  local red, blue, ally = Join(), Join(), Join()
  local channels = {}
  for _, chat in ipairs(Throng.GetActors("Chat")) do channels[chat.Team] = chat end
  red:Set(red:GetPawn(), "Plan", "go left")
  call(red, channels.Red, "Post", "psst")
  call(blue, channels.Red, "Post", "let me in")
  call(ally, channels.Everyone, "Post", "hello")
  ExpectEqual({ ally:GetCalls("PostedToTeam"), blue:GetCalls("PostedToTeam") }, { { { "Someone", "psst" } }, {} })
  for _, player in ipairs({ ally, blue }) do ExpectEqual(player:GetCalls("Posted"), { { "Someone", "hello" } }) end
  ExpectEqual(ally:See(red:GetPawn()).Properties.Plan, "go left")
  ExpectEqual(blue:See(red:GetPawn()).Properties.Plan, nil)

  local victim = blue:GetPawn()
  call(blue, victim, "Mount")
  for _ = 1, 4 do victim:ApplyEffect("Shocked", { Source = red:GetPawn() }) end
  Wait(1)
  ExpectEqual(blue:GetPawn(), victim)
  ExpectEqual(ally:See(first("Scoreboard")).Properties.Kills, { Red = 1 })
end)

Test("a chest pays once, and refills", { Settings = { ChestRefillSeconds = 60, StartingCoins = 0 } }, function()
  local player, chest = Join(), first("Chest")
  player:WalkTo(chest:GetPosition() - Vector(1, 0, 0))
  for _ = 1, 2 do call(player, chest, "Open") end
  ExpectEqual(player:GetPawn().Purse.Coins, 5)
  Wait(60)
  call(player, chest, "Open")
  ExpectEqual(player:GetPawn().Purse.Coins, 10)
end)
