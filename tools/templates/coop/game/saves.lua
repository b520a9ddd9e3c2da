-- Keeps each account's gold in the service Saves, if the settings name one.
local Saves = {}

local RETRY_SECONDS = 5

-- With one Order for each account, its requests arrive one after another.
local function send(account, save)
  local unsaved = Throng.GetGame().unsaved
  if unsaved[account] ~= save then return end
  Throng.Request("Saves", { Method = "PUT", Path = { account }, Body = save, Order = account }, function(reply)
    if not reply.Ok then return Throng.After(RETRY_SECONDS, function() send(account, save) end) end
    if unsaved[account] == save then unsaved[account] = nil end
  end)
end

-- Nothing is stored before the load, since it would take the place of what the account has.
function Saves.Store(client)
  if not client.is_loaded then return end
  local save = { Gold = client:GetPawn().Gold }
  Throng.GetGame().unsaved[client:GetAccount()] = save
  send(client:GetAccount(), save)
end

function Saves.Load(client)
  local account = client:GetAccount()
  if not (account and client:IsConnected() and Throng.HasService("Saves")) then return end
  Throng.Request("Saves", { Path = { account }, Order = account }, function(reply)
    if not client:IsConnected() then return end
    local save = Throng.GetGame().unsaved[account] or reply.Ok and reply.Body or reply.Status == 404 and { Gold = 0 }
    if not save then return Throng.After(RETRY_SECONDS, function() Saves.Load(client) end) end

    local hero = client:GetPawn()
    local earned_meanwhile = hero.Gold
    hero.Gold, client.is_loaded = save.Gold + earned_meanwhile, true
    if earned_meanwhile > 0 then Saves.Store(client) end
  end)
end

-- A stopping server waits for requests, but not for timers.
function Saves.Flush()
  for account, save in pairs(Throng.GetGame().unsaved) do send(account, save) end
end

return Saves
