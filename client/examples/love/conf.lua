function love.conf(config)
  config.identity = "throng-arena"
  config.version = "11.4"
  config.window = { title = "Throng arena", width = 1200, height = 720, resizable = true, vsync = 1 }
  for _, unused in ipairs({ "audio", "sound", "joystick", "physics", "video" }) do
    config.modules[unused] = false
  end
end
