local Game = {}

function Game:OnJoin(client)
  client:GetPawn().Name = "Player " .. client:GetId()
  print(client:GetPawn().Name .. " has joined")
end

return Game
