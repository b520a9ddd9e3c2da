local Banner = {}

-- No client has the banner yet. Each hears this just after it appears.
function Banner:OnBeginPlay()
  self:Unfurled()
end

return Banner
