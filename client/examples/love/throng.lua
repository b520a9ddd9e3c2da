-- libthrong for LuaJIT. The declarations are read from throng.h itself, so there is no copy of them to keep up.
local ffi = require("ffi")

local here = love.filesystem.getSource()

-- Beside this file, in a checkout, or under the prefix that this is installed in.
local function first_that_works(what, open, paths)
  for _, path in ipairs(paths) do
    local ok, found = pcall(open, path)
    if ok and found then return found end
  end
  error("cannot find " .. what .. " in any of:\n" .. table.concat(paths, "\n"), 0)
end

local header = first_that_works("throng.h", io.open, {
  here .. "/throng.h", here .. "/../../include/throng.h", here .. "/../../../../include/throng.h",
})
ffi.cdef((header:read("*a"):gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", ""):gsub("THRONG_API", "")))
header:close()

local C = first_that_works("libthrong", ffi.load, {
  here .. "/libthrong.so.1", "libthrong.so.1", here .. "/../../../build/lib/libthrong.so.1",
  here .. "/../../../../lib/libthrong.so.1",
})

local throng = { C = C }

-- True, or else false and the cause.
function throng.check(status)
  if status == C.THRONG_OK then return true end
  return false, ffi.string(C.throng_error_message())
end

function throng.to_lua(value)
  local kind = value.kind
  if kind == C.THRONG_VALUE_NONE then return nil end
  if kind == C.THRONG_VALUE_BOOL then return value.integer ~= 0 end
  if kind == C.THRONG_VALUE_NUMBER then return value.number end
  if kind == C.THRONG_VALUE_TEXT then return ffi.string(value.text, value.count) end
  if kind == C.THRONG_VALUE_VECTOR then return { x = value.vector.x, y = value.vector.y, z = value.vector.z } end
  if kind == C.THRONG_VALUE_INT or kind == C.THRONG_VALUE_ACTOR then return tonumber(value.integer) end
  local items = {}
  for i = 0, value.count - 1 do
    items[kind == C.THRONG_VALUE_RECORD and ffi.string(value.items[i].name) or i + 1] = throng.to_lua(value.items[i])
  end
  return items
end

-- These two call a function whose last argument is the place for its result, and give that result or nil.
local value_place, number_place = ffi.new("const throng_value*[1]"), ffi.new("double[1]")

local function call_with(place, read, ...)
  local arguments = { ... }
  arguments[#arguments + 1] = place
  return read(unpack(arguments)) == C.THRONG_OK
end

function throng.value(read, ...)
  if call_with(value_place, read, ...) then return throng.to_lua(value_place[0]) end
end

function throng.number(read, ...)
  if call_with(number_place, read, ...) then return number_place[0] end
end

function throng.connect(server, token, server_key)
  local place = ffi.new("throng_client*[1]")
  assert(throng.check(C.throng_client_connect(server, token, server_key, 0, place)))
  return place[0]
end

return throng
