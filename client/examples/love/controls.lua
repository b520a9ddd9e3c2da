-- Keys and the mouse. The pawn faces the pointer.
local ffi = require("ffi")
local throng = require("throng")
local C = throng.C

local controls = {}

-- The last has no ability of its own: it uses the equipped item's.
controls.bindings = {
  { input = "mouse 1", label = "Left", ability = "LightAttack" },
  { input = "mouse 2", label = "Right", ability = "HeavyAttack" },
  { input = "c", label = "Hold C", ability = "ChargeAttack", is_held = true },
  { input = "b", label = "Hold B", ability = "Block", is_held = true },
  { input = "lshift", label = "Shift", ability = "Dodge", follows_run = true },
  { input = "q", label = "Q", ability = "ForcePush" },
  { input = "g", label = "G", ability = "Wave" },
  { input = "e", label = "E" },
}

local function running_way()
  local function axis(less, more)
    return (love.keyboard.isScancodeDown(more) and 1 or 0) - (love.keyboard.isScancodeDown(less) and 1 or 0)
  end
  return axis("a", "d"), axis("s", "w")
end

function controls.steer(session, aim_x, aim_y)
  local x, y = running_way()
  local at = session.pawn.pose.position
  local yaw = math.deg(math.atan2(aim_y - at.y, aim_x - at.x))
  C.throng_pawn_set_input(session.client, x, y, yaw, love.keyboard.isScancodeDown("space") and 1 or 0)
end

function controls.ability_of(session, binding)
  if binding.ability then return binding.ability end
  local own = throng.value(C.throng_actor_get_abilities, session.client, session.pawn.id)
  for _, item in ipairs(own and session.game.items or {}) do
    if item.name == own.items[own.equipped] then return item.abilities[1] end
  end
end

function controls.definition_of(session, name)
  for _, ability in ipairs(session.game.abilities) do
    if ability.name == name then return ability end
  end
end

local function execute(session, ability, follows_run, aim_x, aim_y)
  local at = session.pawn.pose.position
  local run_x, run_y = running_way()
  local x, y = aim_x - at.x, aim_y - at.y
  if follows_run and (run_x ~= 0 or run_y ~= 0) then x, y = run_x, run_y end
  local reach = ability.range > 0 and math.min(1, 0.95 * ability.range / math.sqrt(x * x + y * y)) or 1

  -- The library takes from these what the ability's Targeting needs.
  local point = ffi.new("throng_vector[1]", { { at.x + x * reach, at.y + y * reach, at.z } })
  local actor = ffi.new("throng_actor[1]", session:nearest(aim_x, aim_y))
  local target = ffi.new("throng_target", { locations = point, location_count = 1 })
  if ability.targeting == "actor" then target.actors, target.actor_count = actor, 1 end

  local ok, cause = throng.check(C.throng_ability_execute(session.client, ability.name, target, nil, nil))
  if not ok then session:flash(session.pawn.id, { text = cause:gsub("_", " ") }) end
end

function controls.press(session, input, aim_x, aim_y)
  if input:match("^%d$") then return C.throng_pawn_equip(session.client, tonumber(input)) end
  for _, binding in ipairs(controls.bindings) do
    local ability = binding.input == input and controls.definition_of(session, controls.ability_of(session, binding))
    if ability then execute(session, ability, binding.follows_run, aim_x, aim_y) end
  end
end

function controls.release(session, input)
  for _, binding in ipairs(controls.bindings) do
    if binding.input == input and binding.is_held then C.throng_ability_release(session.client, binding.ability) end
  end
end

return controls
