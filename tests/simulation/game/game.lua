local Game = {}

local CRITTERS = 24

local function somewhere()
  return Vector(math.random(-30, 30), math.random(-30, 30), 0)
end

local function spawn()
  return Throng.Spawn("Critter", { Position = somewhere() })
end

function Game:OnStart()
  self.critters = {}
  for index = 1, CRITTERS do self.critters[index] = spawn() end
end

function Game:OnTick()
  if Throng.Settings.Calm then return end
  for index = 1, 6 do
    local walker = self.critters[index]
    walker:SetPosition(walker:GetPosition() + Vector(math.random() - 0.5, math.random() - 0.5, 0))
  end

  local index = math.random(CRITTERS)
  local critter, choice = self.critters[index], math.random(12)
  if choice == 1 then
    critter:Destroy()
    self.critters[index] = spawn()
  elseif choice == 2 then
    critter:Teleport(somewhere())
  elseif choice == 3 then
    spawn():Destroy()
  elseif choice < 8 then
    critter.Mood, critter.Size = math.random(0, 7), math.random(0, 99)
  else
    critter.Name, critter.Prey = "critter " .. math.random(99), self.critters[math.random(CRITTERS)]
  end
end

return Game
