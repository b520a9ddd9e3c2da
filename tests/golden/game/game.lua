-- tests/protocol/test_protocol.py has the same formulas.
local Game = {}

local function place(mover, index, tick)
  local kind = index % 5
  local without_rests = tick // 60 * 30 + math.min(tick % 60, 30)
  local time = (kind == 3 and without_rests or tick) / 30
  local radius = 3 + math.sqrt(index)
  local angle = index + (index % 2 * 2 - 1) * (1 + index % 7) * time / radius
  local z = kind == 2 and 2 + 2 * math.sin(4 * time) or 0
  local leap = kind == 4 and tick // 45 % 2 * 40 or 0
  mover:SetPosition(Vector(radius * math.cos(angle) + leap, radius * math.sin(angle), z))
  mover:SetYaw(kind == 1 and 30 or math.deg(angle) + (index % 2 * 2 - 1) * 90)
  mover:SetPitch(kind == 2 and 20 * z or 0)
  if tick % 30 == 0 then mover.Second = tick // 30 % 8 end
end

local function spawn(index, tick)
  local values = { Index = index, Second = tick // 30 % 8, Label = "é" .. index, Trail = { 1, index % 8 } }
  local mover = Throng.Spawn("Mover", { Values = values })
  place(mover, index, tick)
  return mover
end

function Game:OnStart()
  self.movers = {}
  for index = 1, Throng.Settings.Movers do
    self.movers[index] = spawn(index, 0)
  end
end

function Game:OnTick()
  local tick = math.floor(Throng.GetTime() * 30 + 0.5)
  if tick % 10 == 0 then
    local index = tick // 10 % #self.movers + 1
    self.movers[index]:Destroy()
    self.movers[index] = spawn(index, tick)
  end
  for index, mover in ipairs(self.movers) do
    place(mover, index, tick)
  end
end

return Game
