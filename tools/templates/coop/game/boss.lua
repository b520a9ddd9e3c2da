local Boss = {}

local LAIR_BEGINS = 1 -- along X. A hero in the camp is safe.
local STRIKING_DISTANCE = 2.6
local PILES = 3

function Boss:OnBeginPlay()
  self.home = self:GetPosition()
  self:Every(0.2, "Think")
end

function Boss:FindPrey()
  for _, hero in ipairs(Throng.FindInRadius(self:GetPosition(), 40, { Type = "Hero" })) do
    if hero:GetPosition().X > LAIR_BEGINS and not hero:HasTag("Down") then return hero end
  end
end

function Boss:Think()
  if self:GetMontage() then return end
  local prey = self:FindPrey()
  local way = (prey and prey:GetPosition() or self.home) - self:GetPosition()
  if way:Length() > STRIKING_DISTANCE then return self:MoveTo(prey or self.home) end
  self:StopMoving()
  if not prey then return end
  self:SetYaw(math.deg(math.atan(way.Y, way.X)))
  self:ExecuteAbility("Slam")
end

function Boss:OnAttributeChanged(name)
  if name ~= "Health" or self:GetAttribute("Health") > 0 then return end
  for pile = 1, PILES do
    local place = self.home + Vector(0, 3 * pile - 6, 0)
    Throng.Spawn("Loot", { Position = place, Values = { Gold = math.random(10, 30) } })
  end
  self:Slain()
  self:Destroy()
  Throng.After(Throng.Settings.BossReturnSeconds, function() Throng.GetGame():SpawnBoss() end)
end

return Boss
