-- Lua 5.4 as the sandbox has it, for the games in this repository. Copy it for a game of your own.
std = "lua54"
max_line_length = 140
self = false
read_globals = { "Throng", "Vector" }
not_globals = {
  "collectgarbage", "debug", "dofile", "io", "load", "loadfile", "os", "package", "warn",
  "coroutine.close", "string.dump",
}

files["lua/throng.lua"] = { globals = { "Throng", "Vector" }, ignore = { "212", "241" } }
local test_api = { "Expect", "ExpectEqual", "ExpectNear", "Join", "SendMessage", "StandIn", "Test", "TryJoin", "Wait", "WaitUntil" }
files["**/*_test.lua"] = { read_globals = test_api }
files["tools/testing/library.lua"] = { globals = test_api }
files["client/examples/love"] = { std = "luajit+love", not_globals = {}, max_line_length = 160, new_read_globals = { "io" } }
