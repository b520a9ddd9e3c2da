local reach = require("reach")

local Portal = {}

function Portal:Enter(caller)
  local visitor = reach.visitor(self, caller)
  if not visitor then return end
  local exit = Throng.FindNearest(self:GetPosition(), { Type = "Portal", Except = self })
  local traveller = visitor.horse or visitor
  traveller:Teleport(exit:GetPosition() + exit:GetForward() * 2, exit:GetYaw())

  exit.Glow = 1
  if exit.fading then exit.fading:Cancel() end
  exit.fading = exit:After(2, function() exit.Glow = 0.5 end)
end

return Portal
