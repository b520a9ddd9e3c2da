local Mote = {}

local VELOCITY = Vector(1, 0.5, 0)

function Mote:OnTick(seconds)
  self:SetPosition(self:GetPosition() + VELOCITY * seconds)
end

return Mote
