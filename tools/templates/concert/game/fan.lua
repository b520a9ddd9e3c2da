local Fan = {}

function Fan:SetRole(role)
  self.Role = role
  if role == "Guest" then self:GetOwner():LeaveAudience("vips") else self:GetOwner():JoinAudience("vips") end
  Throng.GetActors("Lounge")[1]:Check(self)
end

function Fan:Post(caller, text)
  local game = Throng.GetGame()
  if game.muted[caller.key] then return self:Tell("A moderator has muted you.") end
  if not game.show:TryToPost(self.Name, text) then self:Tell("The chat is busy.") end
end

function Fan:Vote(caller, song)
  Throng.GetGame().show:CountVote(caller, song)
end

function Fan:Moderate(_, name, action)
  if self.Role ~= "Moderator" then return self:Tell("You are no moderator.") end
  local game = Throng.GetGame()
  local other = game:FindFan(name)
  if not other then return self:Tell("No one has that name.") end

  local client = other:GetOwner()
  if action == "Mute" then
    game.muted[client.key] = true
  else
    game.banned[client.key] = true
    client:Kick("A moderator has removed you.")
  end
  self:Tell("Done.")
end

return Fan
