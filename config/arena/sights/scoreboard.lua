local Scoreboard = {}

local PLACES = 10

function Scoreboard:OnBeginPlay()
  self.chests = {}
end

-- Writing the whole list is fine: only the rows that differ are sent.
function Scoreboard:Redraw()
  local rows = {}
  for player, chests in pairs(self.chests) do
    table.insert(rows, { Player = player, Chests = chests })
  end
  table.sort(rows, function(a, b) return a.Chests > b.Chests end)
  self.Finders = table.move(rows, 1, math.min(#rows, PLACES), 1, {})
end

function Scoreboard:Credit(player)
  self.chests[player] = (self.chests[player] or 0) + 1
  self:Redraw()
end

function Scoreboard:CountKill(team)
  self.Kills[team] = (self.Kills[team] or 0) + 1
end

function Scoreboard:Play(caller)
  if not caller.hero then caller:Possess(Throng.Spawn("Player", { Owner = caller })) end
end

function Scoreboard:Strike(player)
  if not self.chests[player] then return end
  self.chests[player] = nil
  self:Redraw()
end

return Scoreboard
