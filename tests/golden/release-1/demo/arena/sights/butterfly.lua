local Butterfly = {}

local SPEED = 1.5
local RANGE = 6

function Butterfly:OnBeginPlay()
  self.home = self:GetPosition()
  self.Flower = self.home
end

function Butterfly:OnTick(seconds)
  local way = self.Flower - self:GetPosition()
  if way:Length() < SPEED * seconds then
    self.Flower = self.home + Vector(math.random(-RANGE, RANGE), math.random(-RANGE, RANGE), math.random())
  else
    self:SetPosition(self:GetPosition() + way:Normalized() * SPEED * seconds)
  end
end

return Butterfly
