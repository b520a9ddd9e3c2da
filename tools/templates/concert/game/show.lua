local Show = {}

local SONGS = { "Sunrise", "Thunder", "Lanterns" }
-- Every post goes to every client, so the chat has a pace of its own, however many write.
local SECONDS_BETWEEN_POSTS = 0.2

function Show:OnBeginPlay()
  self.chat_opens = 0
  self:Begin(SONGS[1])
  self:Every(1, "CountDown")
end

function Show:Begin(song)
  self.Song, self.SecondsLeft = song, Throng.Settings.SongSeconds
  self.ballots = {}
  for _, candidate in ipairs(SONGS) do self.Votes[candidate] = 0 end
  self:PlayMontage("Dance")
end

-- The song with the most votes is next. In a tie, any other beats the one that has just been played.
function Show:CountDown()
  self.SecondsLeft = self.SecondsLeft - 1
  if self.SecondsLeft > 0 then return end
  local winner = self.Song
  for _, song in ipairs(SONGS) do
    local lead = self.Votes[song] - self.Votes[winner]
    if lead > 0 or lead == 0 and winner == self.Song then winner = song end
  end
  self:Begin(winner)
end

-- Each account has one vote, which it can change. No song takes it back.
function Show:CountVote(client, song)
  local earlier = self.ballots[client.key]
  if earlier then self.Votes[earlier] = self.Votes[earlier] - 1 end
  if song then self.Votes[song] = self.Votes[song] + 1 end
  self.ballots[client.key] = song
end

function Show:OnMontageEvent(name)
  if name == "Drop" and self.SecondsLeft <= 4 then self:Fireworks() end
end

function Show:TryToPost(from, text)
  if Throng.GetTime() < self.chat_opens then return false end
  self.chat_opens = Throng.GetTime() + SECONDS_BETWEEN_POSTS
  self:Posted(from, text)
  return true
end

return Show
