-- It is up while a player is near.
local Gate = {}

local RISE = Vector(0, 0, 3)
local SPEED = 6

function Gate:OnBeginPlay()
  self.shut = self:GetPosition()
  self.visitors = 0
end

function Gate:SlideTo(position)
  self:MoveAlong({ { Position = position, Seconds = self:GetPosition():DistanceTo(position) / SPEED } })
end

function Gate:OnEnter()
  self.visitors = self.visitors + 1
  if self.visitors == 1 then self:SlideTo(self.shut + RISE) end
end

function Gate:OnExit()
  self.visitors = self.visitors - 1
  if self.visitors == 0 then self:SlideTo(self.shut) end
end

return Gate
