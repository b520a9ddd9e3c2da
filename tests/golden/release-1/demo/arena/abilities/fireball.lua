local Fireball = {}

function Fireball:ExecuteRemote(execution)
  local caster = self:GetOwner()
  Throng.Spawn("Fireball", {
    Position = caster:GetPosition(),
    Values = { Thrower = caster, Velocity = execution.Target:GetDirection() * execution.Parameters.Speed },
  })
end

return Fireball
