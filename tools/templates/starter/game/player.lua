local Player = {}

-- The owner asks, and everyone nearby hears.
function Player:Say(_, text)
  self:Said(text)
end

return Player
