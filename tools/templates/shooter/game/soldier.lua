local Soldier = {}

local RESPAWN_SECONDS = 3
local BASES = { Red = { X = -20, Yaw = 0 }, Blue = { X = 20, Yaw = 180 } }

function Soldier:OnBeginPlay()
  self.match = Throng.GetGame().match
  self.match:Enlist(self)
  self:Respawn()
end

function Soldier:OnEndPlay()
  self.match.Scores[self.Name] = nil
end

-- A shot passes through a friend, and through one who is down.
function Soldier:OnHit(hit)
  return self.match.Phase == "Fight" and not self:HasTag("Down") and hit.Attacker ~= nil and hit.Attacker.Team ~= self.Team
end

function Soldier:OnAttributeChanged(_, _, killer)
  if self:GetAttribute("Health") > 0 then return end
  self:ApplyEffect("Down")
  self.respawn = self:After(RESPAWN_SECONDS, "Respawn")
  if killer then self.match:CountKill(killer, self) end
end

-- The pawn stays the same actor, so its player keeps its view.
function Soldier:Respawn()
  if self.respawn then self.respawn:Cancel() end
  self:RemoveEffect("Down")
  self:SetAttributeBase("Health", 1000) -- which is clamped to its Max
  self:Teleport(Vector(BASES[self.Team].X, math.random(-10, 10), 0), BASES[self.Team].Yaw)
end

return Soldier
