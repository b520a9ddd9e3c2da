local Lounge = {}

local WAY_OUT = Vector(-7, 0, 0)

function Lounge:OnBeginPlay()
  self:SetAudience("vips")
end

-- For one whose role has changed.
function Lounge:Check(fan)
  for _, inside in ipairs(self:GetActorsInside()) do
    if inside == fan and fan.Role == "Guest" then self:OnEnter(fan) end
  end
end

function Lounge:OnEnter(fan)
  if fan.Role ~= "Guest" then return self:Welcomed(fan.Name) end
  fan:Teleport(self:GetPosition() + WAY_OUT)
  fan:Tell("The lounge is for VIPs.")
end

return Lounge
