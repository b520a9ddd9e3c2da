-- The connection, and what the game has made of its events.
local ffi = require("ffi")
local throng = require("throng")
local C = throng.C

local MAX_ACTORS = 65535
local VIEW_SIZE = ffi.sizeof("throng_actor_view")
local MAX_LINES = 6

local Session = {}
Session.__index = Session

function Session.new(server, token, server_key)
  return setmetatable({
    client = throng.connect(server, token, server_key),
    status = "Connecting to " .. server,
    actors = ffi.new("throng_actor_view[?]", MAX_ACTORS),
    count = 0,
    pawn = ffi.new("throng_actor_view"),
    flashes = {},
    lines = {},
  }, Session)
end

function Session:now()
  return C.throng_client_time(self.client)
end

function Session:say(text)
  table.insert(self.lines, { text = text, time = self:now() })
  if #self.lines > MAX_LINES then table.remove(self.lines, 1) end
  print(text)
end

-- Something to show for a moment where an actor is.
function Session:flash(actor, flash)
  local view = ffi.new("throng_actor_view")
  if C.throng_actor_get_view(self.client, actor, view, VIEW_SIZE) ~= C.THRONG_OK then return end
  flash.x, flash.y, flash.time = view.pose.position.x, view.pose.position.y, self:now()
  table.insert(self.flashes, flash)
end

local on = {}

on[C.THRONG_EVENT_READY] = function(self)
  self.game = throng.value(C.throng_client_describe_game, self.client)
  self.status = nil
  self:say("Welcome to " .. self.game.name .. ".")
end

on[C.THRONG_EVENT_DISCONNECTED] = function(self, event)
  self.status = "Disconnected: " .. ffi.string(event.detail)
  print(self.status)
end

on[C.THRONG_EVENT_CALLED] = function(self, event)
  local text = throng.to_lua(event.value)[1]
  if type(text) == "string" then self:say((text:gsub("%c", " "))) end
end

on[C.THRONG_EVENT_ABILITY_JUDGED] = function(self, event)
  local verdict = ffi.string(event.detail)
  if verdict ~= "accepted" then self:say("The server refused " .. ffi.string(event.name) .. ": " .. verdict) end
end

on[C.THRONG_EVENT_ATTRIBUTE_CHANGED] = function(self, event)
  local lost = event.old_value.number - event.value.number
  if ffi.string(event.name) == "Health" and lost >= 0.5 then self:flash(event.actor, { text = ("-%.0f"):format(lost) }) end
end

-- Every client gets this at the same instant.
on[C.THRONG_EVENT_ABILITY_SYNCED] = function(self, event)
  local way = event.target.direction_count > 0 and event.target.directions[0]
  self:flash(event.actor, { angle = way and math.atan2(way.y, way.x) })
end

function Session:update()
  assert(throng.check(C.throng_client_update(self.client)))
  while true do
    local event = C.throng_client_poll(self.client)
    if event == nil then break end
    if on[event.kind] then on[event.kind](self, event) end
  end
  self.count = tonumber(C.throng_client_read_actors(self.client, C.THRONG_BACKGROUND, self.actors, MAX_ACTORS, VIEW_SIZE))
  C.throng_actor_get_view(self.client, C.throng_client_pawn(self.client), self.pawn, VIEW_SIZE)
  while self.flashes[1] and self:now() - self.flashes[1].time > 1 do table.remove(self.flashes, 1) end
end

-- Of the foreground, and not the pawn.
function Session:nearest(x, y)
  local best, least = 0, 3
  for i = 0, self.count - 1 do
    local actor = self.actors[i]
    local distance = math.sqrt((actor.pose.position.x - x) ^ 2 + (actor.pose.position.y - y) ^ 2)
    if actor.level == C.THRONG_FOREGROUND and actor.id ~= self.pawn.id and distance < least then best, least = actor.id, distance end
  end
  return best
end

function Session:close()
  C.throng_client_destroy(self.client)
end

return Session
