-- Keeps each account's gold in the service Saves, if the settings name one.
-- A purse has what is `stored` there, once that is known, and what was `earned` since. It lasts until all is stored.
local Saves = {}

local RETRY_SECONDS = 5

-- An account has one request under way at a time, so none overtakes another.
local function sync(account)
  local purses = Throng.GetGame().purses
  local purse = purses[account]
  if not purse or purse.is_busy then return end
  if purse.stored and purse.earned == 0 then
    if not purse.client then purses[account] = nil end
    return
  end

  local sent = purse.stored and purse.earned or 0
  local request = purse.stored and { Method = "PUT", Path = { account }, Body = { Gold = purse.stored + sent } } or { Path = { account } }
  purse.is_busy = true
  Throng.Request("Saves", request, function(reply)
    purse.is_busy = false
    local is_new = not purse.stored and reply.Status == 404
    if not (reply.Ok or is_new) then return Throng.After(RETRY_SECONDS, function() sync(account) end) end
    purse.stored, purse.earned = (purse.stored or is_new and 0 or reply.Body.Gold) + sent, purse.earned - sent
    if purse.client then purse.client:GetPawn().Gold = purse.stored + purse.earned end
    sync(account)
  end)
end

function Saves.Open(client)
  local account, purses = client:GetAccount(), Throng.GetGame().purses
  if not (account and Throng.HasService("Saves")) then return end
  purses[account] = purses[account] or { earned = 0 }
  client.purse = purses[account]
  client.purse.client = client
  client:GetPawn().Gold = (client.purse.stored or 0) + client.purse.earned
  sync(account)
end

function Saves.Add(client, gold)
  if not client.purse then return end
  client.purse.earned = client.purse.earned + gold
  sync(client:GetAccount())
end

function Saves.Close(client)
  if not client.purse or client.purse.client ~= client then return end
  client.purse.client = nil
  sync(client:GetAccount())
end

-- A stopping server waits for requests, but not for timers.
function Saves.Flush()
  for account in pairs(Throng.GetGame().purses) do sync(account) end
end

return Saves
