-- Draws the figures, the attributes, the abilities with their cooldowns, and what has been said.
local controls = require("controls")
local scene = require("scene")
local throng = require("throng")
local C = throng.C
local graphics = love.graphics

local hud = {}

local BARS = { { "Health", { 0.8, 0.25, 0.25 } }, { "Stamina", { 0.25, 0.62, 0.35 } }, { "Mana", { 0.3, 0.45, 0.85 } } }
local LEVELS = { { C.THRONG_FOREGROUND, "foreground", 60 }, { C.THRONG_MIDGROUND, "midground", 30 }, { C.THRONG_BACKGROUND, "background", 6 } }
local SLOT_WIDTH = 104

local download = { kbit = 0 }

local function panel(x, y, width, height)
  graphics.setColor(0.05, 0.06, 0.08, 0.88)
  graphics.rectangle("fill", x, y, width, height, 4)
end

local function draw_figures(session, stats)
  local elapsed = session:now() - (download.time or -math.huge)
  if elapsed >= 1 then
    download = { kbit = (stats.bytes_received - (download.bytes or 0)) * 8 / 1000 / elapsed, time = session:now(), bytes = stats.bytes_received }
  end
  panel(10, 10, 262, 140)
  graphics.setColor(1, 1, 1)
  graphics.print(("%d actors in %.0f kbit/s"):format(session.count, download.kbit), 20, 18)
  for row, level in ipairs(LEVELS) do
    graphics.setColor(scene.tints[level[1]])
    graphics.print(("%d in the %s, at %d Hz"):format(stats.actors[level[2]], level[2], level[3]), 20, 20 + 18 * row)
  end
  graphics.setColor(0.65, 0.68, 0.73)
  graphics.print(("%.0f ms round trip, %d corrections"):format(stats.round_trip * 1000, stats.corrections), 20, 92)
  graphics.print("WASD runs, Space jumps, 1 to 4 equip,\nand the wheel zooms", 20, 114)
end

local function draw_abilities(session)
  local left, top = (graphics.getWidth() - #controls.bindings * SLOT_WIDTH) / 2, graphics.getHeight() - 56
  local bar_width = #controls.bindings * SLOT_WIDTH / #BARS
  for index, bar in ipairs(BARS) do
    local x = left + (index - 1) * bar_width
    local amount = throng.number(C.throng_actor_get_attribute, session.client, session.pawn.id, bar[1]) or 0
    panel(x, top - 24, bar_width - 4, 20)
    graphics.setColor(bar[2])
    graphics.rectangle("fill", x, top - 24, (bar_width - 4) * math.min(amount / 100, 1), 20)
    graphics.setColor(1, 1, 1)
    graphics.print(("%s %.0f"):format(bar[1], amount), x + 8, top - 21)
  end

  for index, binding in ipairs(controls.bindings) do
    local x = left + (index - 1) * SLOT_WIDTH
    local ability = controls.definition_of(session, controls.ability_of(session, binding))
    local seconds = ability and throng.number(C.throng_ability_get_cooldown, session.client, ability.name) or 0
    panel(x, top, SLOT_WIDTH - 4, 46)
    graphics.setColor(1, 0.54, 0.24, 0.5)
    graphics.rectangle("fill", x, top, seconds > 0 and (SLOT_WIDTH - 4) * math.min(seconds / ability.cooldown, 1) or 0, 46)
    graphics.setColor(1, 1, 1)
    graphics.printf(ability and ability.name or "No item", x, top + 7, SLOT_WIDTH - 4, "center")
    graphics.setColor(0.75, 0.78, 0.83)
    graphics.printf(seconds > 0 and ("%.1f s"):format(seconds) or binding.label, x, top + 25, SLOT_WIDTH - 4, "center")
  end
end

function hud.draw(session, stats)
  draw_figures(session, stats)
  draw_abilities(session)
  for row, line in ipairs(session.lines) do
    graphics.setColor(1, 1, 1, 8 - (session:now() - line.time))
    graphics.printf(line.text, graphics.getWidth() - 610, 18 * row - 4, 600, "right")
  end
end

function hud.banner(text)
  panel(0, graphics.getHeight() / 2 - 24, graphics.getWidth(), 48)
  graphics.setColor(1, 1, 1)
  graphics.printf(text, 0, graphics.getHeight() / 2 - 7, graphics.getWidth(), "center")
end

return hud
