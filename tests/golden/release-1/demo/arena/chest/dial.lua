local Dial = {}

-- A field with a small letter is the script's own, and never leaves the server.
function Dial:OnBeginPlay()
  self.secret = math.random(0, 9)
end

function Dial:Try(guess)
  if guess ~= self.secret then
    self.Hint = guess < self.secret and "Higher" or "Lower"
    self:Rattled()
    return false
  end
  self.Hint = "None"
  self.secret = math.random(0, 9)
  return true
end

return Dial
