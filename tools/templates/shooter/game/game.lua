local Game = {}

function Game:OnStart()
  self.match = Throng.GetActors("Match")[1]
end

-- A player goes to the smaller team. If both are full it has no pawn, and watches.
function Game:ChoosePawn(client)
  local sizes = { Red = 0, Blue = 0 }
  for _, soldier in ipairs(Throng.GetActors("Soldier")) do sizes[soldier.Team] = sizes[soldier.Team] + 1 end
  local team = sizes.Blue < sizes.Red and "Blue" or "Red"
  if sizes[team] >= Throng.Settings.TeamSize then return false end
  return "Soldier", { Values = { Name = "Soldier " .. client:GetId(), Team = team } }
end

return Game
