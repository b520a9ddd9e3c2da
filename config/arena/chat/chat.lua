local Chat = {}

-- Thousands read a channel, so its pace has a limit of its own, however many of them write.
local SECONDS_BETWEEN_POSTS = 0.2

function Chat:OnBeginPlay()
  self.open_at = 0
  if self.Team ~= "Everyone" then self:SetAudience(self.Team) end
end

function Chat:Post(caller, text)
  local hero = caller.hero
  if self.Team ~= "Everyone" and self.Team ~= caller.team then return end
  if Throng.GetTime() < self.open_at then return hero and hero:Tell("That channel is busy.") end
  self.open_at = Throng.GetTime() + SECONDS_BETWEEN_POSTS

  local name = not hero and "A spectator" or hero.Name ~= "" and hero.Name or "Someone"
  if self.Team == "Everyone" then self:Posted(name, text) else self:PostedToTeam(name, text) end
end

return Chat
