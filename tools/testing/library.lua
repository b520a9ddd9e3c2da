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
  if math.type(value) == "float" and tonumber(tostring(value)) ~= value then return string.format("%.17g", value) end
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

-- The keys that lead to the first difference, and both values there. Copying spares a lookup of a key that a struct does
-- not have, which would be an error.
local function FindDifference(got, expected, path)
  if got == expected then return nil end
  if type(got) ~= "table" or type(expected) ~= "table" then return path, got, expected end
  local left = {}
  for key, entry in pairs(expected) do left[key] = entry end
  for key, entry in pairs(got) do
    local found, got_there, expected_there = FindDifference(entry, left[key], path .. "[" .. Show(key) .. "]")
    if found then return found, got_there, expected_there end
    left[key] = nil
  end
  local key, entry = next(left)
  if key ~= nil then return path .. "[" .. Show(key) .. "]", nil, entry end
end

local function Mismatch(expected, got, what)
  Native.Fail((what and tostring(what) .. ": " or "") .. "expected " .. expected .. ", got " .. Show(got))
end

function Expect(got, what)
  if not got then Mismatch("a true value", got, what) end
  return got
end

function ExpectEqual(got, expected, what)
  local path, got_there, expected_there = FindDifference(got, expected, "")
  if not path then return end
  if Show(got) ~= Show(expected) then Mismatch(Show(expected), got, what) end
  Mismatch(Show(expected_there) .. " at " .. path, got_there, what)
end

function ExpectNear(got, expected, tolerance, what)
  if type(tolerance) ~= "number" then Native.Fail("ExpectNear takes what you got, what you expect, and a tolerance") end
  local is_measured, distance = pcall(function()
    return type(expected) == "number" and math.abs(got - expected) or got:DistanceTo(expected)
  end)
  if not (is_measured and distance <= tolerance) then Mismatch(Show(expected) .. " within " .. tolerance, got, what) end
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

local function Answer(request)
  local status, body, delay = "unreachable", nil, nil
  local answer = stand_ins[Fold(request.Service)]
  if answer then status, body, delay = answer(request) end
  return { status = status, body = body, due = Throng.GetTime() + (delay or 0) }
end

-- A request waits for the earlier ones with its Order, as it does on a real server.
local function AnswerRequests()
  for _, request in ipairs(Native.TakeRequests()) do table.insert(unanswered, { request = request }) end
  local waiting, busy = {}, {}
  for _, entry in ipairs(unanswered) do
    local order = entry.request.Order ~= "" and entry.request.Order
    entry.reply = entry.reply or not busy[order] and Answer(entry.request)
    if entry.reply and entry.reply.due <= Throng.GetTime() then
      Native.Reply(entry.request.Number, entry.reply.status, entry.reply.body)
    else
      table.insert(waiting, entry)
      if order then busy[order] = true end
    end
  end
  unanswered = waiting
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

-- A pawn that overshoots slows down from further away the next time.
function Player:WalkTo(point, seconds)
  local ARRIVED, STILL = 0.15, 0.001
  local pawn = self:GetPawn() or Native.Fail("the player has no pawn")
  local slowing, before = 1.5, nil
  Await(function()
    local seen = pawn:IsValid() and self:See(pawn) or Native.Fail("the pawn was destroyed on its way")
    local way = Vector(point.X - seen.Position.X, point.Y - seen.Position.Y, 0)
    local is_still = before and way:DistanceTo(before) < STILL
    if before and way:Dot(before) < 0 then slowing = 4 * slowing end
    before = way
    local scale = way:Length() > ARRIVED and 1 / math.max(way:Length(), slowing) or 0
    self:Move(way.X * scale, way.Y * scale)
    return scale == 0 and is_still and pawn:GetPosition():DistanceTo(seen.Position) < STILL
  end, seconds or JOIN_PATIENCE, "an arrival at " .. Show(point))
end

function Player:Leave()
  local pawn = self:GetPawn()
  self:BeginLeave()
  Await(function() return self:GetDisconnect() and not (pawn and pawn:IsValid()) end, JOIN_PATIENCE, "the end of the connection")
end
