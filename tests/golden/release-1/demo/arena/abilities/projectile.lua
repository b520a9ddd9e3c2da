local Projectile = {}

local LIFETIME = 2
local RADIUS = 0.8

function Projectile:OnBeginPlay()
  self:After(LIFETIME, "Destroy")
end

function Projectile:OnTick(seconds)
  self:SetPosition(self:GetPosition() + self.Velocity * seconds)
  local victim = Throng.FindNearest(self:GetPosition(), { Type = "Player", Except = self.Thrower, Radius = RADIUS })
  if victim then
    victim:ApplyEffect("Burning", { Source = self.Thrower })
    self:Destroy()
  end
end

return Projectile
