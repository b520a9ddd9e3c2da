local Game = {}

local CRITTERS = 24

local function somewhere()
  return Vector(math.random(-30, 30), math.random(-30, 30), 0)
end

local function spawn()
  return Throng.Spawn("Critter", { Position = somewhere() })
end

function Game:OnJoin(client)
  client.hero = client:GetPawn()
end

-- Moves a client or the crier to another audience, and sometimes calls the crier's.
function Game:Regroup()
  local clients, team = Throng.GetClients(), math.random(2) == 1 and "red" or "blue"
  local mover = clients[math.random(#clients + 1)]
  if mover then
    mover:LeaveAudience(team == "red" and "blue" or "red")
    mover:JoinAudience(team)
  else
    self.crier:SetAudience(team)
  end

  local calls, heroes = math.random(2) == 1, ","
  for _, client in ipairs(clients) do
    if client:GetAudiences()[1] and client:GetAudiences()[1] == self.crier:GetAudience() then
      heroes = heroes .. client.hero:GetId() .. ","
      if calls then client.hero.Rallies = client.hero.Rallies + 1 end
    end
  end
  self.crier.Orders = heroes
  if calls then self.crier:Rally(heroes) end
end

function Game:OnStart()
  self.crier = Throng.Spawn("Crier")
  self.ferry = Throng.Spawn("Ferry")
  self.critters = {}
  for index = 1, CRITTERS do self.critters[index] = spawn() end
end

function Game:OnTick()
  if Throng.Settings.Calm then return end
  for index = 1, 6 do
    local walker = self.critters[index]
    walker:SetPosition(walker:GetPosition() + Vector(math.random() - 0.5, math.random() - 0.5, 0))
  end

  if math.random(8) == 1 then self:Regroup() end
  if math.random(40) == 1 then self.ferry:MoveAlong({ { Position = somewhere() / 6, Seconds = 0.5 } }) end
  if math.random(90) == 1 then self.ferry:SetColliderEnabled(not self.ferry:IsColliderEnabled()) end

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
    self.crier.Moods[index] = critter.Mood > 3 and critter.Mood or nil
  else
    critter.Name, critter.Prey = "critter " .. math.random(99), self.critters[math.random(CRITTERS)]
  end
end

return Game
