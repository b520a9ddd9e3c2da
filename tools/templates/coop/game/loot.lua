local Loot = {}

local LIFE_SECONDS = 120

function Loot:OnBeginPlay()
  self:After(LIFE_SECONDS, function() self:Destroy() end)
end

function Loot:OnEnter(hero)
  hero:Earn(self.Gold)
  self:Destroy()
end

return Loot
