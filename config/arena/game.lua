local Saves = require("player.saves")

local Game = {}

local function follow_festival_setting()
  if Throng.Settings.Festival == Throng.IsMapLoaded("Festival") then return end
  if Throng.Settings.Festival then
    Throng.LoadMap("Festival")
  else
    Throng.UnloadMap("Festival")
  end
end

function Game:OnStart()
  self.scoreboard = Throng.GetActors("Scoreboard")[1]
  follow_festival_setting()
end

function Game:OnSettingChanged()
  follow_festival_setting()
end

-- A token can make its player a spectator, who has no actor and looks at the square.
function Game:ChoosePawn(client)
  client.team = client:GetId() % 2 == 1 and "Red" or "Blue"
  client:JoinAudience(client.team)
  if client:GetClaims().spectator then return false end
end

function Game:OnJoin(client)
  Saves.Load(client)
end

function Game:OnLeave(client)
  Saves.Leave(client)
end

function Game:OnShutdown()
  Saves.Flush()
end

-- curl -d '"The gates close at ten."' http://127.0.0.1:7778/api/messages/Announce
function Game:OnMessage(name, text)
  assert(name == "Announce", "arena knows only the message Announce")
  self.scoreboard:Tell(text)
end

return Game
