-- Keeps each account's coins in the service Players, if the settings name one. docs/backend.md walks through this.
local Saves = {}

local function give(client, coins)
  client:GetPawn().Purse:Earn(coins)
end

function Saves.Load(client)
  local account = client:GetAccount()
  if not (account and Throng.HasService("Players")) then return give(client, Throng.Settings.StartingCoins) end

  -- With one Order for each account, a load waits for the save of its last visit.
  Throng.Request("Players", { Path = { account }, Order = account }, function(reply)
    if not client:IsConnected() then return end
    if reply.Ok or reply.Status == 404 then
      give(client, reply.Ok and reply.Body.Coins or Throng.Settings.StartingCoins)
      client.loaded = true
    else
      client:GetPawn():Tell("Your coins could not be loaded, so this visit will not be saved.")
    end
  end)
end

-- A player who was never loaded must not be saved over.
function Saves.Store(client)
  if not client.loaded then return end
  local account = client:GetAccount()
  local body = { Coins = client:GetPawn().Purse.Coins }
  Throng.Request("Players", { Method = "PUT", Path = { account }, Body = body, Order = account })
end

return Saves
