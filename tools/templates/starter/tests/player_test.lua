-- `throng test throng.toml` runs each file here whose name ends in _test.lua.

Test("what a player says reaches another", function()
  local speaker, listener = Join(), Join()
  speaker:Call(speaker:GetPawn(), "Say", "hello")
  Wait(0.5)
  ExpectEqual(listener:GetCalls("Said"), { { "hello" } })
end)

Test("a wave has to cool down", function()
  local player = Join()
  ExpectEqual(player:Cast("Wave"), "accepted")
  ExpectEqual(player:Request("Wave"), "cooldown")
  Wait(player:GetPawn():GetCooldownLeft("Wave"))
  ExpectEqual(player:Cast("Wave"), "accepted")
end)
