local Player = {}

-- Each player counts its calls from 1.
function Player:Say(_, number)
  self.said = (self.said or 0) + 1
  if number ~= self.said then print("a call was lost, repeated or out of order") end
  self.Secret = number
  self:Said(number)
  self:Whisper()
end

function Player:Poke()
  self:AddImpulse(Vector(3, 0, 2))
end

return Player
