-- Draws the world from above, around the pawn. Each actor has the tint of its level.
local ffi = require("ffi")
local throng = require("throng")
local C = throng.C
local graphics = love.graphics

local scene = { pixels_per_metre = 14 }

scene.tints = {
  [C.THRONG_FOREGROUND] = { 1, 0.54, 0.24 },
  [C.THRONG_MIDGROUND] = { 0.94, 0.89, 0.26 },
  [C.THRONG_BACKGROUND] = { 0.29, 0.56, 0.78 },
}

local RADII = { Player = 0.35, Brute = 0.9, KeepBrute = 0.9, Arrow = 0.1, Fireball = 0.25, Butterfly = 0.15 }
local DOT_PIXELS = 32
local GRID_METRES = 10

local dots

function scene.load()
  local dot = love.image.newImageData(DOT_PIXELS, DOT_PIXELS)
  dot:mapPixel(function(x, y)
    local middle = (DOT_PIXELS - 1) / 2
    return 1, 1, 1, math.min(math.max(middle - math.sqrt((x - middle) ^ 2 + (y - middle) ^ 2), 0), 1)
  end)
  dots = graphics.newSpriteBatch(graphics.newImage(dot), 16384, "stream")
end

function scene.zoom(steps)
  scene.pixels_per_metre = math.min(math.max(scene.pixels_per_metre * 1.15 ^ steps, 2), 80)
end

function scene.to_screen(session, x, y)
  local at, scale = session.pawn.pose.position, scene.pixels_per_metre
  return graphics.getWidth() / 2 + (x - at.x) * scale, graphics.getHeight() / 2 - (y - at.y) * scale
end

function scene.to_world(session, x, y)
  local at, scale = session.pawn.pose.position, scene.pixels_per_metre
  return at.x + (x - graphics.getWidth() / 2) / scale, at.y - (y - graphics.getHeight() / 2) / scale
end

local shapes = {}

-- A map's or a collider's triangles from above, in metres. Where they pile up, as in a wall, it looks denser.
local function shape_of(session, read, name)
  if shapes[name] == nil then
    local count = tonumber(read(session.client, name, nil, 0))
    local corners, vertices = ffi.new("throng_vector[?]", count), {}
    read(session.client, name, corners, count)
    for i = 1, count do vertices[i] = { corners[i - 1].x, -corners[i - 1].y } end
    shapes[name] = count > 0 and graphics.newMesh(vertices, "triangles", "static")
  end
  return shapes[name]
end

local function draw_ground(session, loaded_maps)
  local scale, width, height = scene.pixels_per_metre, graphics.getDimensions()
  local left, top = scene.to_screen(session, 0, 0)
  graphics.setColor(1, 1, 1, 0.05)
  for x = left % (GRID_METRES * scale), width, GRID_METRES * scale do graphics.rectangle("fill", x, 0, 1, height) end
  for y = top % (GRID_METRES * scale), height, GRID_METRES * scale do graphics.rectangle("fill", 0, y, width, 1) end

  graphics.setColor(0.6, 0.63, 0.7, 0.2)
  for _, name in ipairs(loaded_maps) do
    graphics.draw(shape_of(session, C.throng_map_read_triangles, name), left, top, 0, scale)
  end
end

local function centred(text, x, y)
  graphics.print(text, math.floor(x - graphics.getFont():getWidth(text) / 2), math.floor(y))
end

-- What only the foreground carries, or is worth the time.
local function draw_near(session, actor, x, y, radius)
  local yaw = -math.rad(actor.pose.yaw)
  local kind = ffi.string(actor.type)
  local collider = shape_of(session, C.throng_collider_read_triangles, kind)
  graphics.setColor(0.85, 0.65, 0.34, 0.3)
  if collider then graphics.draw(collider, x, y, yaw, scene.pixels_per_metre) end
  local montage = C.throng_actor_get_montage(session.client, actor.id)
  if montage ~= nil then
    graphics.setColor(1, 1, 1, 0.22)
    graphics.arc("fill", x, y, radius + 1.3 * scene.pixels_per_metre, yaw - 0.9, yaw + 0.9)
    graphics.setColor(1, 1, 1, 0.85)
    centred(ffi.string(montage.name), x, y + radius + 3)
  end
  graphics.setColor(0.07, 0.08, 0.1)
  graphics.line(x, y, x + math.cos(yaw) * radius, y + math.sin(yaw) * radius)

  local name = kind == "Player" and throng.value(C.throng_actor_get_property, session.client, actor.id, "Name") or kind
  graphics.setColor(1, 1, 1)
  centred(name, x, y - radius - 24)
  local health = throng.number(C.throng_actor_get_attribute, session.client, actor.id, "Health")
  if health and health < 100 then
    graphics.setColor(0.9, 0.25, 0.25)
    graphics.rectangle("fill", x - 18, y - radius - 8, 36 * health / 100, 4)
  end
end

local function draw_actors(session)
  local width, height = graphics.getDimensions()
  local near = {}
  dots:clear()
  for i = 0, session.count - 1 do
    local actor = session.actors[i]
    local at = actor.pose.position
    local x, y = scene.to_screen(session, at.x, at.y)
    if x > -50 and y > -50 and x < width + 50 and y < height + 50 then
      -- One that is higher up looks larger.
      local radius = math.max((RADII[ffi.string(actor.type)] or 0.6) * (1 + math.min(at.z, 3) / 4) * scene.pixels_per_metre, 1.5)
      dots:setColor(actor.id == session.pawn.id and { 1, 1, 1 } or scene.tints[actor.level])
      dots:add(x, y, 0, 2.2 * radius / DOT_PIXELS, nil, DOT_PIXELS / 2, DOT_PIXELS / 2)
      if actor.level == C.THRONG_FOREGROUND then near[#near + 1] = { actor, x, y, radius } end
    end
  end
  graphics.setColor(1, 1, 1)
  graphics.draw(dots)
  for _, entry in ipairs(near) do draw_near(session, unpack(entry)) end
end

local function draw_flashes(session)
  for _, flash in ipairs(session.flashes) do
    local age = session:now() - flash.time
    local x, y = scene.to_screen(session, flash.x, flash.y)
    if flash.text then
      graphics.setColor(1, 0.5, 0.5, 1 - age)
      centred(flash.text, x, y - 36 - 30 * age)
    else
      local half = flash.angle and 0.7 or math.pi
      graphics.setColor(0.6, 0.9, 1, 0.45 * (1 - age))
      graphics.arc("fill", x, y, math.min(3 + 30 * age, 8) * scene.pixels_per_metre, -(flash.angle or 0) - half, -(flash.angle or 0) + half)
    end
  end
end

-- Every actor is known wherever it is, so the way to the enemy can always be shown.
local function point_to_brute(session)
  local at = session.pawn.pose.position
  for i = 0, session.count - 1 do
    local brute = session.actors[i].pose.position
    if ffi.string(session.actors[i].type) == "Brute" then
      local x, y = brute.x - at.x, brute.y - at.y
      local distance = math.sqrt(x * x + y * y)
      local reach = graphics.getHeight() * 0.36 / scene.pixels_per_metre / distance
      graphics.setColor(1, 0.4, 0.4)
      if reach < 1 then centred(("Brute, %.0f m"):format(distance), scene.to_screen(session, at.x + x * reach, at.y + y * reach)) end
      return
    end
  end
end

function scene.draw(session, stats)
  draw_ground(session, stats.loaded_maps)
  draw_actors(session)
  draw_flashes(session)
  point_to_brute(session)
end

return scene
