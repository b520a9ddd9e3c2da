-- Anyone may call an open RPC from anywhere, so its handler asks whether the caller is close enough.
local reach = {}

local ARMS_LENGTH = 4

-- Returns the caller's pawn, or tells the caller to come closer and returns nil.
function reach.visitor(thing, caller)
  local pawn = caller:GetPawn()
  if pawn:GetPosition():DistanceTo(thing:GetPosition()) <= ARMS_LENGTH then return pawn end
  pawn:Tell("Come closer to the " .. thing:GetType():lower() .. ".")
end

return reach
