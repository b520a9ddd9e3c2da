local function the_show() return Throng.GetActors("Show")[1] end

local function call(player, ...)
  player:Call(player:GetPawn(), ...)
  Wait(1)
end

Test("a fan who comes late and stands far away has the whole show", { Settings = { SongSeconds = 12 } }, function()
  Wait(5)
  local fan = Join({ Link = { RoundTrip = 0.2, Loss = 0.05 } })
  fan:GetPawn():Teleport(Vector(0, -900, 0))
  Wait(1)
  ExpectEqual(fan:See(the_show()).Properties.Song, "Sunrise")
  ExpectEqual(fan:See(the_show()).Montage, "Dance")
  WaitUntil(function() return #fan:GetCalls("Fireworks") == 1 end)
end)

Test("the song with the most votes is next, and each fan has one vote", function()
  local fans = { Join(), Join(), Join() }
  call(fans[1], "Vote", "Thunder")
  call(fans[2], "Vote", "Thunder")
  call(fans[2], "Vote", "Lanterns")
  call(fans[3], "Vote", "Lanterns")
  ExpectEqual(fans[1]:See(the_show()).Properties.Votes, { Sunrise = 0, Thunder = 1, Lanterns = 2 })
  Wait(the_show().SecondsLeft)
  ExpectEqual(the_show().Song, "Lanterns")
  ExpectEqual(the_show().Votes.Lanterns, 0)
end)

Test("posts and announcements reach everyone", function()
  local writer, reader = Join(), Join()
  reader:GetPawn():Teleport(Vector(500, 0, 0))
  call(writer, "Post", "encore!")
  SendMessage("Announce", "Mind the gap.")
  Wait(1)
  ExpectEqual(reader:GetCalls("Posted"), { { "Fan 1", "encore!" }, { "The organisers", "Mind the gap." } })
end)

Test("the lounge lets VIPs in, and only they hear who comes", function()
  local guest, vip = Join(), Join({ Account = "star", Claims = { role = "Vip" } })
  for _, fan in ipairs({ guest, vip }) do
    fan:GetPawn():Teleport(Vector(14, 0, 0))
    fan:Move(1, 0)
  end
  Wait(3)
  Expect(vip:GetPawn():GetPosition().X > 20)
  Expect(guest:GetPawn():GetPosition().X < 17)
  ExpectEqual(guest:GetCalls("Tell")[1], { "The lounge is for VIPs." })
  ExpectEqual({ #vip:GetCalls("Welcomed"), #guest:GetCalls("Welcomed") }, { 1, 0 })

  vip:Move(0, 0)
  SendMessage("SetRole", { Name = "Fan 2", Role = "Guest" })
  WaitUntil(function() return vip:GetPawn():GetPosition().X < 16 end)
end)

Test("only a moderator mutes and kicks, and the kicked stay out", function()
  local moderator, heckler = Join(), Join({ Account = "heckler" })
  call(heckler, "Moderate", "Fan 1", "Kick")
  Expect(moderator:IsPlaying())

  SendMessage("SetRole", { Name = "Fan 1", Role = "Moderator" })
  call(moderator, "Moderate", "Fan 2", "Mute")
  call(heckler, "Post", "boo")
  ExpectEqual(moderator:GetCalls("Posted"), {})

  call(moderator, "Moderate", "Fan 2", "Kick")
  ExpectEqual({ heckler:GetDisconnect() }, { "kicked", "A moderator has removed you." })
  ExpectEqual({ TryJoin({ Account = "heckler" }) }, { nil, "refused", "You were removed from this concert." })
end)
