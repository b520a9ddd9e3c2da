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

function Game:OnJoin(client)
  client:GetPawn().Purse:Earn(Throng.Settings.StartingCoins)
end

function Game:OnLeave(client)
  self.scoreboard:Strike(client:GetPawn())
end

return Game
