-- Keeps each account's coins in the service Players, if the settings name one. docs/backend.md walks through this.
local Saves = {}

local SAVE_SECONDS = 10 -- a crash loses no more than this
local RETRY_SECONDS = 5

-- By account, the newest save that the service has yet to confirm.
local function unconfirmed()
  local game = Throng.GetGame()
  game.unconfirmed = game.unconfirmed or {}
  return game.unconfirmed
end

local function send(account, save)
  if save.retry then save.retry:Cancel() end
  save.retry = nil
  if unconfirmed()[account] ~= save then return end
  Throng.Request("Players", { Method = "PUT", Path = { account }, Body = save.body, Order = account }, function(reply)
    if unconfirmed()[account] ~= save then return end
    if reply.Ok then
      unconfirmed()[account] = nil
    else
      print("the save of", account, "failed:", reply.Error, reply.Status)
      save.retry = Throng.After(RETRY_SECONDS, function() send(account, save) end)
    end
  end)
end

-- Progress is kept on the client, which outlives its pawn.
function Saves.Remember(pawn)
  local client = pawn:GetOwner()
  if client then client.coins = pawn.Purse.Coins end
end

function Saves.Restore(pawn)
  pawn.Purse:Earn(pawn:GetOwner().coins or 0)
end

local function earn(client, coins)
  if client.hero then client.hero.Purse:Earn(coins) else client.coins = (client.coins or 0) + coins end
end

local function store(client)
  if client.hero then Saves.Remember(client.hero) end
  if client.coins == client.savedCoins then return end
  client.savedCoins = client.coins
  local save = { body = { Coins = client.coins } }
  unconfirmed()[client:GetAccount()] = save
  send(client:GetAccount(), save)
end

local function begin(client, stored)
  client.savedCoins = stored and stored.Coins or nil
  client.isLoaded = true
  earn(client, client.savedCoins or Throng.Settings.StartingCoins)
end

function Saves.Load(client)
  local account = client:GetAccount()
  if not (account and Throng.HasService("Players")) then
    return earn(client, Throng.Settings.StartingCoins)
  end

  -- With one Order for each account, a load waits for the save of its last visit.
  Throng.Request("Players", { Path = { account }, Order = account }, function(reply)
    if not client:IsConnected() then return end
    local newer = unconfirmed()[account]
    if newer or reply.Ok or reply.Status == 404 then
      begin(client, newer and newer.body or reply.Ok and reply.Body)
      client.saveTimer = Throng.Every(SAVE_SECONDS, function() store(client) end)
    else
      if client.hero then client.hero:Tell("Your coins could not be loaded yet.") end
      client.saveTimer = Throng.After(RETRY_SECONDS, function() Saves.Load(client) end)
    end
  end)
end

function Saves.Leave(client)
  if client.saveTimer then client.saveTimer:Cancel() end
  if client.isLoaded then store(client) end -- or a failed load would be saved over what is stored
end

-- A stopping server waits for requests, but not for timers.
function Saves.Flush()
  for account, save in pairs(unconfirmed()) do
    if save.retry then send(account, save) end
  end
end

return Saves
