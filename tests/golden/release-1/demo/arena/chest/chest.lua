local reach = require("reach")

local Chest = {}

local TREASURE = { Wooden = 5, Gilded = 50 }

function Chest:ChooseComponents(values)
  return { Lock = values.Tier == "Gilded" and "Dial" or "Latch" }
end

function Chest:OnBeginPlay()
  self:Refill()
end

function Chest:Refill()
  self.Purse:Earn(TREASURE[self.Tier])
  self.Empty = false
end

function Chest:Open(caller, guess)
  local visitor = reach.visitor(self, caller)
  if not visitor or self.Empty or not self.Lock:Try(guess) then return end

  if self.Trapped then self:ExecuteAbility("Polymorph", visitor) end
  if self.Tier == "Gilded" then visitor:GiveItem("SheepWand") end

  local coins = self.Purse.Coins
  self.Purse:Spend(coins)
  self.Empty = true
  self:After(Throng.Settings.ChestRefillSeconds, "Refill")

  visitor.Purse:Earn(coins)
  visitor:Tell("You find " .. coins .. " coins.")
  Throng.GetGame().scoreboard:Credit(visitor)
end

return Chest
