local Game = {}

function Game:OnStart()
  for i = 0, 9999 do
    Throng.Spawn("Mote", { Position = Vector(i % 100 * 2, i // 100 * 2, 1) })
  end
end

return Game
