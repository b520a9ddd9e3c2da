local Match = {}

local BREAK_SECONDS = 5

function Match:OnBeginPlay()
  self:BeginRound()
  self:Every(1, "CountDown")
end

function Match:Enlist(soldier)
  self.Scores[soldier.Name] = { Kills = 0, Deaths = 0 }
end

function Match:BeginRound()
  self.Round, self.Phase, self.SecondsLeft = self.Round + 1, "Fight", Throng.Settings.RoundSeconds
  self.Kills = { Red = 0, Blue = 0 }
  Throng.GetGame():SeatSpectators()
  for _, soldier in ipairs(Throng.GetActors("Soldier")) do
    self:Enlist(soldier)
    soldier:Respawn()
  end
end

function Match:EndRound()
  local lead = self.Kills.Red - self.Kills.Blue
  self.Phase, self.SecondsLeft = "Break", BREAK_SECONDS
  self:RoundOver(lead > 0 and "Red" or lead < 0 and "Blue" or "Draw")
end

function Match:CountDown()
  self.SecondsLeft = self.SecondsLeft - 1
  if self.SecondsLeft > 0 then return end
  if self.Phase == "Fight" then self:EndRound() else self:BeginRound() end
end

function Match:CountKill(killer, victim)
  self.Scores[killer.Name].Kills = self.Scores[killer.Name].Kills + 1
  self.Scores[victim.Name].Deaths = self.Scores[victim.Name].Deaths + 1
  self.Kills[killer.Team] = self.Kills[killer.Team] + 1
  self:Killed(killer.Name, victim.Name)
  if self.Kills[killer.Team] >= Throng.Settings.KillsToWin then self:EndRound() end
end

return Match
