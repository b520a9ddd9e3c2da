local reach = require("reach")

local Mural = {}

local SIDE = 64

-- The array holds the tiles up to the last that was painted, so a blank wall costs a newcomer nothing.
function Mural:Paint(caller, column, row, colour)
  if not reach.visitor(self, caller) then return end
  local tile = (row - 1) * SIDE + column
  for blank = #self.Tiles + 1, tile do
    self.Tiles[blank] = "White"
  end
  self.Tiles[tile] = colour

  -- However thick the crowd in front of it, a painter keeps the wall in the foreground.
  caller:SetPriority(self, 0)
end

return Mural
