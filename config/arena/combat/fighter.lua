-- What a hit does, for players and enemies alike. Their scripts inherit from this one.
local Fighter = {}

local RESPAWN_SECONDS = 3
local CHIP = 0.1 -- the share of a blocked hit that gets through
local STRAIN = { Light = 6, Heavy = 35, Charge = 30 } -- the stamina that blocking it takes

function Fighter:Faces(other)
  return (other:GetPosition() - self:GetPosition()):Dot(self:GetForward()) >= 0
end

function Fighter:Stagger()
  self:SetAttributeBase("Poise", 1000)
  if not self:ApplyEffect("Staggered") then return end
  self:ApplyEffect("Steadied")
  self:PlayMontage("Stagger")
end

-- Returns false for no hit, or what the damage is multiplied by.
function Fighter:OnHit(hit)
  if self:HasTag("Guard.Spared") then return false end
  if not hit.Attacker or not self:HasTag("Guard.Blocking") or not self:Faces(hit.Attacker) then return 1 end
  if self:HasTag("Guard.Parrying") then
    hit.Attacker:Stagger()
    return false
  end

  local stamina = self:GetAttributeBase("Stamina") - STRAIN[hit.Kind] * hit.Power
  self:SetAttributeBase("Stamina", stamina)
  if stamina <= 0 then
    self:CancelAbility("Block")
    self:Stagger()
    return 1
  end
  if hit.Kind == "Light" and not hit.Attacker:HasTag("State.Down") then hit.Attacker:PlayMontage("Recoil") end
  return CHIP
end

function Fighter:OnAttributeChanged(attribute, _, source)
  if self:GetAttribute(attribute) > 0 then return end
  if attribute == "Poise" then self:Stagger() end
  if attribute == "Health" then self:Die(source) end
end

function Fighter:Die()
  self:ApplyEffect("Dead")
  self:PlayMontage("Fall")
  self:After(RESPAWN_SECONDS, "Respawn")
end

function Fighter:Respawn()
  for _, attribute in ipairs({ "Health", "Stamina", "Poise" }) do
    self:SetAttributeBase(attribute, 1000) -- which is clamped to its Max
  end
  self:RemoveEffect("Dead")
  self:ApplyEffect("Revived")
  self:StopMontage()
  self:Teleport(self.home or Vector())
end

return Fighter
