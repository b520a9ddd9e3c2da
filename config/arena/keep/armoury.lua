local Armoury = {}

local BOW_SLOT = 6

function Armoury:OnEnter(player)
  if player:GetItem(BOW_SLOT) then return end
  player:GiveItem("Bow", BOW_SLOT)
  player:Tell("You take a bow.")
end

return Armoury
