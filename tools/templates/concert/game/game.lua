local Game = {}

function Game:OnStart()
  self.show = Throng.GetActors("Show")[1]
  self.banned, self.muted = {}, {}
end

-- An anonymous player can come back as someone new, so moderation lasts only for accounts.
function Game:CanJoin(client)
  client.key = client:GetAccount() or client
  return not self.banned[client.key], "You were removed from this concert."
end

-- Your backend gives a role in the player's token.
function Game:OnJoin(client)
  local fan = client:GetPawn()
  fan.Name = "Fan " .. client:GetId()
  fan:SetRole(client:GetClaims().role or "Guest")
end

function Game:OnLeave(client)
  self.show:CountVote(client, nil)
end

function Game:FindFan(name)
  for _, fan in ipairs(Throng.GetActors("Fan")) do
    if fan.Name == name then return fan end
  end
end

-- From the inspector, send Announce with "Welcome!", or SetRole with { "Name": "Fan 1", "Role": "Moderator" }.
function Game:OnMessage(name, body)
  if name == "Announce" then return self.show:Posted("The organisers", body) end
  assert(name == "SetRole", "the messages are Announce and SetRole")
  assert(self:FindFan(body.Name), "no fan has that name"):SetRole(body.Role)
end

return Game
