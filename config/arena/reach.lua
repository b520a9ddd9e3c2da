-- Anyone may call an open RPC from anywhere, so its handler asks whether the caller is close enough.
local reach = {}

local ARMS_LENGTH = 4

-- Returns the caller's hero, or tells the caller to come closer and returns nil.
function reach.visitor(thing, caller)
  local hero = caller.hero
  if not hero then return nil end
  if hero:GetPosition():DistanceTo(thing:GetPosition()) <= ARMS_LENGTH then return hero end
  hero:Tell("Come closer to the " .. thing:GetType():lower() .. ".")
end

return reach
