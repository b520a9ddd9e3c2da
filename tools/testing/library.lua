-- The part of a test's API that waits, and its assertions. A test is a coroutine that goes on once a frame.
local Native, Player = ...

local FRAMES_PER_SECOND = 60
local DEFAULT_PATIENCE = 10
local JOIN_PATIENCE = 60
local MAX_SHOWN_DEPTH = 4
local MAX_SHOWN_ENTRIES = 30

local function Show(value, depth)
  depth = depth or 1
  if type(value) == "string" then return (string.format("%q", value):gsub("\\\n", "\\n")) end
  if type(value) ~= "table" then return tostring(value) end
  if depth > MAX_SHOWN_DEPTH then return "{ ... }" end
  local parts = {}
  for key, entry in pairs(value) do
    local label = key == #parts + 1 and "" or (type(key) == "string" and key or "[" .. Show(key, depth + 1) .. "]") .. " = "
    parts[#parts + 1] = #parts < MAX_SHOWN_ENTRIES and label .. Show(entry, depth + 1) or "..."
    if #parts > MAX_SHOWN_ENTRIES then break end
  end
  return #parts == 0 and "{}" or "{ " .. table.concat(parts, ", ") .. " }"
end

-- Counting the keys spares a lookup of one that a struct does not have, which would be an error.
local function AreEqual(got, expected)
  if got == expected then return true end
  if type(got) ~= "table" or type(expected) ~= "table" then return false end
  local left = {}
  for key, entry in pairs(expected) do left[key] = entry end
  for key, entry in pairs(got) do
    if not AreEqual(entry, left[key]) then return false end
    left[key] = nil
  end
  return next(left) == nil
end

local function Mismatch(expected, got, what)
  Native.Fail((what and tostring(what) .. ": " or "") .. "expected " .. expected .. ", got " .. Show(got))
end

function Expect(got, what)
  if not got then Mismatch("a true value", got, what) end
  return got
end

function ExpectEqual(got, expected, what)
  if not AreEqual(got, expected) then Mismatch(Show(expected), got, what) end
end

function ExpectNear(got, expected, tolerance, what)
  if type(tolerance) ~= "number" then Native.Fail("ExpectNear takes what you got, what you expect, and a tolerance") end
  local is_number = type(expected) == "number"
  local distance = type(got) == type(expected) and (is_number and math.abs(got - expected) or got:DistanceTo(expected))
  if not (distance and distance <= tolerance) then Mismatch(Show(expected) .. " within " .. tolerance, got, what) end
end

local stand_ins = {}
local unanswered = {}

local function Fold(name) return (name:lower():gsub("[-_ ]", "")) end

function StandIn(service, answer)
  if not Throng.HasService(service) then
    Native.Fail("there is no service " .. Show(service) .. "; name it in the settings, or among the test's Services")
  end
  if type(answer) ~= "function" then Native.Fail("a stand-in is a function that is given each request") end
  stand_ins[Fold(service)] = answer
end

-- Replies keep the order of their requests.
local function AnswerRequests()
  for _, request in ipairs(Native.TakeRequests()) do
    local status, body, delay = "unreachable", nil, nil
    local answer = stand_ins[Fold(request.Service)]
    if answer then status, body, delay = answer(request) end
    table.insert(unanswered, { number = request.Number, status = status, body = body, due = Throng.GetTime() + (delay or 0) })
  end
  while unanswered[1] and unanswered[1].due <= Throng.GetTime() do
    local reply = table.remove(unanswered, 1)
    Native.Reply(reply.number, reply.status, reply.body)
  end
end

local function NextFrame()
  AnswerRequests()
  coroutine.yield()
end

local function FramesOf(seconds)
  if type(seconds) ~= "number" or seconds < 0 then Native.Fail("a time is a number of seconds, not " .. Show(seconds)) end
  return math.ceil(seconds * FRAMES_PER_SECOND - 1e-6)
end

function Wait(seconds)
  for _ = 1, FramesOf(seconds) do NextFrame() end
end

local function Await(condition, seconds, what)
  for frames_left = FramesOf(seconds), 0, -1 do
    local result = condition()
    if result then return result end
    if frames_left > 0 then NextFrame() end
  end
  Native.Fail("expected " .. what .. " within " .. seconds .. " s, got none")
end

function WaitUntil(condition, seconds)
  return Await(condition, seconds or DEFAULT_PATIENCE, "a true result of the condition")
end

function TryJoin(options)
  local player = Native.Connect(options)
  Await(function() return player:IsPlaying() or player:GetDisconnect() end, JOIN_PATIENCE, "an answer to the join")
  if player:IsPlaying() then return player end
  return nil, player:GetDisconnect()
end

function Join(options)
  local player, reason, text = TryJoin(options)
  if not player then Native.Fail("expected the player to get in, got " .. Show(reason) .. (text ~= "" and ": " .. text or "")) end
  return player
end

local function AwaitVerdict(player, ability, verdict)
  if verdict ~= "accepted" and verdict ~= "buffered" then return verdict end
  return Await(function() return player:GetVerdict(ability) end, DEFAULT_PATIENCE, "a verdict on " .. ability)
end

function Player:Cast(ability, target, parameters)
  return AwaitVerdict(self, ability, self:BeginCast(ability, target, parameters))
end

function Player:Request(ability, target, parameters)
  return AwaitVerdict(self, ability, self:BeginCast(ability, target, parameters, true))
end

function Player:WalkTo(point, seconds)
  local ARRIVED, SLOWING = 0.15, 1.5
  local pawn = self:GetPawn() or Native.Fail("the player has no pawn")
  Await(function()
    local way = point - self:See(pawn).Position
    local distance = Vector(way.X, way.Y, 0):Length()
    local scale = distance > ARRIVED and 1 / math.max(distance, SLOWING) or 0
    self:Move(way.X * scale, way.Y * scale)
    return scale == 0 and pawn:GetPosition():DistanceTo(self:See(pawn).Position) < ARRIVED
  end, seconds or JOIN_PATIENCE, "an arrival at " .. Show(point))
end

function Player:Leave()
  local pawn = self:GetPawn()
  self:BeginLeave()
  Await(function() return self:GetDisconnect() and not (pawn and pawn:IsValid()) end, JOIN_PATIENCE, "the end of the connection")
end
