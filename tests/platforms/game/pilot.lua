local Pilot = {}

-- It says what it got, in its own axes, and hands the rest back.
function Pilot:Report(_, who, at, bag)
  self:Answer(string.format("%s at %g %g %g", who.Name, at.X, at.Y, at.Z), at, bag)
end

function Pilot:Bribe()
  self.Coins = self.Coins + 10
end

return Pilot
