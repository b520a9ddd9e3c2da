local Sailor = {}

function Sailor:Ring(_, times)
  self:Rang(times)
end

return Sailor
