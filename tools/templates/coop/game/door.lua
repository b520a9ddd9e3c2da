-- It is up while a hero is near.
local Door = {}

local RISE = Vector(0, 0, 3)

function Door:OnBeginPlay()
  self.shut = self:GetPosition()
  self.visitors = 0
end

function Door:OnEnter()
  self.visitors = self.visitors + 1
  if self.visitors == 1 then self:MoveAlong({ { Position = self.shut + RISE, Seconds = 0.4 } }) end
end

function Door:OnExit()
  self.visitors = self.visitors - 1
  if self.visitors == 0 then self:MoveAlong({ { Position = self.shut, Seconds = 0.4 } }) end
end

return Door
