local Blink = {}

-- A rule that only the server needs to know. The client predicts the blink, and takes it back.
function Blink:CanExecute(target)
  return target:GetLocation().Z >= 0
end

function Blink:ExecuteRemote(execution)
  self:GetOwner():Teleport(execution.Target:GetLocation())
end

return Blink
