local Saves = require("saves")

local Hero = {}

local RESPAWN_SECONDS = 4

function Hero:OnHit(hit)
  return hit.Attack == "Slam" and not self:HasTag("Down")
end

function Hero:OnAttributeChanged(name)
  if name ~= "Health" or self:GetAttribute("Health") > 0 then return end
  self:ApplyEffect("Down")
  self:After(RESPAWN_SECONDS, "Respawn")
end

function Hero:Respawn()
  self:RemoveEffect("Down")
  self:SetAttributeBase("Health", self:GetAttribute("MaxHealth"))
  self:Teleport(Throng.FindSpawn())
end

function Hero:Earn(gold)
  self.Gold = self.Gold + gold
  self:Tell("You find " .. gold .. " gold.")
  Saves.Add(self:GetOwner(), gold)
end

return Hero
