-- A playable client of the demo game.
--
--   love client/examples/love [HOST:PORT [TOKEN [SERVER-KEY]]]
local Session = require("session")
local controls = require("controls")
local hud = require("hud")
local scene = require("scene")
local throng = require("throng")

local session

local function aim()
  return scene.to_world(session, love.mouse.getPosition())
end

local function press(input)
  if not session.status then controls.press(session, input, aim()) end
end

function love.load(arguments)
  io.stdout:setvbuf("line")
  love.graphics.setBackgroundColor(0.08, 0.1, 0.12)
  scene.load()
  session = Session.new(arguments[1] or "127.0.0.1:7777", arguments[2], arguments[3])
end

function love.update()
  controls.steer(session, aim())
  session:update()
end

function love.draw()
  if session.game then
    local stats = throng.value(throng.C.throng_client_get_stats, session.client)
    scene.draw(session, stats)
    hud.draw(session, stats)
  end
  if session.status then hud.banner(session.status) end
end

function love.keypressed(_, scancode)
  if scancode == "escape" then love.event.quit() end
  if scancode == "f12" then
    love.graphics.captureScreenshot(function(picture)
      picture:encode("png", "arena.png")
      session:say("Saved " .. love.filesystem.getSaveDirectory() .. "/arena.png")
    end)
  end
  press(scancode)
end

function love.keyreleased(_, scancode)
  controls.release(session, scancode)
end

function love.mousepressed(_, _, button)
  press("mouse " .. button)
end

function love.wheelmoved(_, steps)
  scene.zoom(steps)
end

function love.quit()
  session:close()
end
