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

function Game:SeatSpectators()
  for _, client in ipairs(Throng.GetClients()) do
    local kind, options = self:ChoosePawn(client)
    if kind and not client:GetPawn() then client:Possess(Throng.Spawn(kind, { Owner = client, Values = options.Values })) end
  end
end

return Game
