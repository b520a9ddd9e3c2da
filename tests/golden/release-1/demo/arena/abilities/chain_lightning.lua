local ChainLightning = {}

local STRIKES = 4
local LEAP = 8
local FADE = 0.7

local function nearest_unstruck(position, struck)
  for _, player in ipairs(Throng.FindInRadius(position, LEAP, { Type = "Player", Limit = STRIKES + 1 })) do
    if not struck[player] then return player end
  end
end

-- Each strike's cue names the one before as its source, so a client can draw the arc.
function ChainLightning:ExecuteRemote(execution)
  execution:WaitForSync()
  local from, victim = self:GetOwner(), execution.Target:GetActor()
  local struck = { [from] = true }
  for strike = 0, STRIKES - 1 do
    if not victim or not victim:IsValid() then return end
    local position = victim:GetPosition()
    struck[victim] = true
    victim:ApplyEffect("Shocked", { Source = from, Scale = FADE ^ strike })
    execution:WaitForDelay(0.15)
    from, victim = victim, nearest_unstruck(position, struck)
  end
end

return ChainLightning
