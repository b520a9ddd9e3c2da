local Latch = {}

function Latch:Try()
  return true
end

return Latch
