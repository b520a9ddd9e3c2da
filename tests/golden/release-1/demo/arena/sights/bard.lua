local Bard = {}

local EARSHOT = 15
local FULL_HOUSE = 100

-- A performer comes first in every view, however big the crowd.
function Bard:OnBeginPlay()
  self:SetPriority(0)
  self:Every(1, "CountAudience")
end

function Bard:CountAudience()
  self.Audience = #Throng.FindInRadius(self:GetPosition(), EARSHOT, { Type = "Player", Limit = FULL_HOUSE })

  -- Before a full house the bard is famous, and takes no one's place any more.
  self:SetGroup(self.Audience == FULL_HOUSE and "AlwaysForeground" or "ProximityBased")
end

function Bard:OnEndPlay(reason)
  print("the bard goes home:", reason)
end

return Bard
