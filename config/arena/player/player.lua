local Fighter = require("combat.fighter")
local Saves = require("player.saves")

local Player = setmetatable({}, { __index = Fighter })

local BANNER_PRICE = 5
local FROST_SLOT = 5

-- A client's hero is its Player, whether it steers that or a horse.
function Player:OnBeginPlay()
  local client = self:GetOwner()
  if not client then return end
  client.hero = self
  self.Team = client.team
  self:SetAudience(client.team)
  self:GiveItem("FrostWand", FROST_SLOT)
  Saves.Restore(self)
end

function Player:OnEndPlay()
  Saves.Remember(self)
  if self:GetOwner() then self:GetOwner().hero = nil end
  Throng.GetGame().scoreboard:Strike(self)
end

-- The server has the last word on what an owner writes, before anyone else hears of it.
function Player:OnOwnerWrite(property, old)
  if property == "Name" and self.Name:lower() == "town crier" then
    self.Name = old
    self:Tell("That name is taken.")
  end
end

function Player:Die(killer)
  if self.horse then self.horse:Dismount() end
  if killer and killer.Team and killer.Team ~= self.Team then Throng.GetGame().scoreboard:CountKill(killer.Team) end
  Fighter.Die(self)
end

function Player:Mount(caller)
  if self.horse or self:HasTag("State.Down") then return end
  Throng.Spawn("Horse", {
    Position = self:GetPosition(),
    Yaw = self:GetYaw(),
    Owner = caller,
    Values = { Rider = self },
  })
end

-- The client stays, and sees from here. The scoreboard's Play gives it a new hero.
function Player:Spectate()
  if self.horse then self.horse:Dismount() end
  self:Destroy()
end

function Player:Say(_, text)
  self:Said(text)
end

function Player:Point(_, at)
  self:Pointed(at)
end

-- Greets the nearest few of those whom the player faces.
function Player:Greet()
  local faced = Throng.FindInCone(self:GetPosition(), self:GetForward(), 45, 10,
    { Type = "Player", Except = self, Limit = 5 })
  for _, other in ipairs(faced) do
    other:Tell((self.Name ~= "" and self.Name or "Someone") .. " greets you.")
  end
end

-- The banner belongs to the caller, who can wave it, and it goes when the caller does.
function Player:PlantBanner(caller, motto)
  if not self.Purse:Spend(BANNER_PRICE) then return self:Tell("A banner costs " .. BANNER_PRICE .. " coins.") end
  if self.banner then self.banner:Destroy() end
  self.banner = Throng.Spawn("Banner", {
    Position = self:GetPosition() + self:GetForward(),
    Owner = caller,
    Values = { Motto = motto, Bearer = self },
  })
end

-- The player sees the crowd around the subject instead of its own. Watching no one comes back.
function Player:Watch(caller, subject)
  if self.watched then caller:RemoveOrigin(self.watched) end
  self.watched = subject
  if subject then
    caller:PushOrigin(subject)
    caller:SetCaps(100, 300)
  else
    caller:SetCaps()
  end
end

return Player
