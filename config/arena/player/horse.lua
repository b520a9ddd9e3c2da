local Horse = {}

local SADDLE = Vector(0, 0, 1.2)

function Horse:OnBeginPlay()
  self.Rider.horse = self
  self.Rider:AttachTo(self, { Offset = SADDLE })
  self:GetOwner():Possess(self)
end

-- Destroying the horse frees its rider, who drops to the ground.
function Horse:Dismount()
  self.Rider.horse = nil
  self:GetOwner():Possess(self.Rider)
  self:Destroy()
end

return Horse
