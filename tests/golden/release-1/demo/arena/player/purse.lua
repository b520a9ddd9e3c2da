local Purse = {}

local FULL = 1000000

function Purse:Earn(coins)
  self.Coins = math.min(self.Coins + coins, FULL)
end

-- Returns whether there was enough.
function Purse:Spend(coins)
  if coins > self.Coins then return false end
  self.Coins = self.Coins - coins
  return true
end

return Purse
