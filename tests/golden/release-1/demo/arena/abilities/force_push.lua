local ForcePush = {}

local RANGE = 8
local HALF_ANGLE = 45
local SPEED = 12
local LIFT = Vector(0, 0, 3)

function ForcePush:ExecuteRemote(execution)
  execution:WaitForSync()
  local caster = self:GetOwner()
  local direction = execution.Target:GetDirection()
  local pushed = Throng.FindInCone(caster:GetPosition(), direction, HALF_ANGLE, RANGE, { Except = caster, Limit = 20 })
  for _, actor in ipairs(pushed) do
    actor:AddImpulse(direction * SPEED + LIFT)
  end
end

return ForcePush
