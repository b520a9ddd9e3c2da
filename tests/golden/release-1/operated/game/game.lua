local Game = {}

function Game:OnJoin(client)
  print("aboard", client:GetAccount(), Throng.Settings.Tide)
end

function Game:OnMessage(name)
  print("signal", name)
end

return Game
