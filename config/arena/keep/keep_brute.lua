-- The pit's brute, with all of the keep for its territory.
local Brute = require("combat.brute")

local KeepBrute = setmetatable({}, { __index = Brute })

local MIDDLE = Vector(-70, -40.5, 0)

function KeepBrute:IsTrespassing(player)
  local offset = player:GetPosition() - MIDDLE
  return math.abs(offset.X) < 12 and math.abs(offset.Y) < 8.5
end

return KeepBrute
