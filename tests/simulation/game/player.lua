local Player = {}

-- Each player counts its calls from 1.
function Player:Say(_, number)
  self.said = (self.said or 0) + 1
  if number ~= self.said then print("a call was lost, repeated or out of order") end
  self.Secret = number
  self:Said(number)
  self:Whisper()
end

function Player:Possess(client, what)
  if self:GetParent() then self:GetParent():Destroy() end
  if what ~= "Mount" then return client:Possess(what == "Hero" and self or nil) end
  self:AttachTo(Throng.Spawn("Mount", { Owner = client, Position = self:GetPosition() }), { Offset = Vector(0, 0, 1) })
  client:Possess(self:GetParent())
end

function Player:Poke()
  self:AddImpulse(Vector(3, 0, 2))
end

return Player
