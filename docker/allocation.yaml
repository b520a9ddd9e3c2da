# Finds a world for a player: `kubectl create -f docker/allocation.yaml -o yaml`, or the same selectors through
# Agones's allocator service. The answer has the address, the port and the GameServer's name, which is the
# audience of the player's token.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  # A world that has players and room, or else a new one. The counter has only those who have connected, so
  # minAvailable leaves seats for those who are on their way.
  selectors:
    - matchLabels: { agones.dev/fleet: throng }
      gameServerState: Allocated
      counters:
        players: { minAvailable: 100 }
    - matchLabels: { agones.dev/fleet: throng }
      gameServerState: Ready
      counters:
        players: { minAvailable: 100 }
