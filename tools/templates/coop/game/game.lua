local Saves = require("saves")

local Game = {}

function Game:OnStart()
  self.purses = {}
  self:SpawnBoss()
end

function Game:SpawnBoss()
  Throng.Spawn("Boss", { Position = Vector(22, 0, 0), Yaw = 180 })
end

function Game:OnJoin(client)
  client:GetPawn().Name = "Hero " .. client:GetId()
  Saves.Open(client)
end

function Game:OnLeave(client)
  Saves.Close(client)
end

function Game:OnShutdown()
  Saves.Flush()
end

return Game
