local Fighter = require("combat.fighter")

local Brute = setmetatable({}, { __index = Fighter })

local TERRITORY = 11 -- metres around its home
local SIGHT = 30
local STRIKING_DISTANCE = 2.2
local HIDE = 0.3 -- the share of a hit that gets through
local CHARGE_SECONDS = 1
local CHEST = Vector(0, 0, 1)

function Brute:OnBeginPlay()
  self.home = self:GetPosition()
  self:Every(0.1, "Think")
end

function Brute:OnHit(hit)
  local scale = Fighter.OnHit(self, hit)
  return scale and scale * HIDE
end

function Brute:IsTrespassing(player)
  return player:GetPosition():DistanceTo(self.home) <= TERRITORY
end

function Brute:FindPrey()
  for _, player in ipairs(Throng.FindInRadius(self:GetPosition(), SIGHT, { Type = "Player", Limit = 8 })) do
    if self:IsTrespassing(player) and not player:HasTag("Guard.Spared") then return player end
  end
end

function Brute:Sees(prey)
  return not Throng.Raycast(self:GetPosition() + CHEST, prey:GetPosition() + CHEST, { Actors = false })
end

function Brute:Think()
  if self:GetMontage() then return self:StopMoving() end
  local prey = self:FindPrey()
  local way = (prey and prey:GetPosition() or self.home) - self:GetPosition()
  if way:Length() > STRIKING_DISTANCE or prey and not self:Sees(prey) then return self:MoveTo(prey or self.home) end
  self:StopMoving()
  if not prey then return end
  self:SetYaw(math.deg(math.atan(way.Y, way.X)))
  self:ExecuteAbility("Roar")
end

-- It does not turn once it has roared, so a player who steps aside has an opening.
function Brute:OnMontageEvent(name)
  if name ~= "Strike" then return end
  local choice = math.random(3)
  if choice == 1 then
    self:ExecuteAbility("LightAttack")
    self:ExecuteAbility("LightAttack") -- which waits for the combo window
  elseif choice == 2 then
    self:ExecuteAbility("HeavyAttack")
  else
    self:ExecuteAbility("ChargeAttack")
    self:After(CHARGE_SECONDS, "LetGo")
  end
end

function Brute:LetGo()
  self:ReleaseAbility("ChargeAttack")
end

return Brute
