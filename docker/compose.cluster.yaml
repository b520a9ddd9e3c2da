# A world, a broker and two edges, for this machine only:
#   docker compose -f docker/compose.cluster.yaml up --build
# Clients join at 127.0.0.1:7777 or 127.0.0.1:7787.
x-throng: &throng
  image: throng
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  volumes:
    - ../config:/etc/throng:ro
    - keys:/keys:ro
  depends_on:
    broker: { condition: service_started }
    keys: { condition: service_completed_successfully }
  restart: unless-stopped

x-settings: &settings
  THRONG_CLUSTER_URL: nats://broker:4222
  # Nothing but these containers can reach the broker. Between machines, give it TLS and credentials instead.
  THRONG_CLUSTER_ALLOWINSECURE: "true"
  THRONG_AUTH_SERVERKEYFILE: /keys/server.key
  # Anyone who can reach an edge may play.
  THRONG_AUTH_ALLOWANONYMOUS: "true"

x-edge-settings: &edge-settings
  THRONG_CLUSTER_ROLE: Edge
  THRONG_SERVER_DRAINONSIGTERM: "true"
  THRONG_SERVER_DRAINSECONDS: "15"

services:
  # Makes the key that all edges share, once.
  keys:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: throng
    user: root
    entrypoint: ["sh", "-c", "throng token server-key /keys/server.key && chown 10001 /keys/server.key"]
    volumes:
      - keys:/keys
    network_mode: none

  broker:
    image: nats:2.10
    read_only: true
    cap_drop: [ALL]
    networks: [cluster]
    restart: unless-stopped

  world:
    <<: *throng
    environment:
      <<: *settings
      THRONG_CLUSTER_ROLE: World
    networks: [cluster]
    stop_grace_period: 30s   # longer than Backend.ShutdownSeconds and the backstop's 10 s

  edge-1:
    <<: *throng
    environment:
      <<: [*settings, *edge-settings]
      THRONG_CLUSTER_PUBLICADDRESS: 127.0.0.1:7777
    ports:
      - "127.0.0.1:7777:7777/udp"
    networks: [cluster, players]
    stop_grace_period: 30s

  edge-2:
    <<: *throng
    environment:
      <<: [*settings, *edge-settings]
      THRONG_CLUSTER_PUBLICADDRESS: 127.0.0.1:7787
    ports:
      - "127.0.0.1:7787:7777/udp"
    networks: [cluster, players]
    stop_grace_period: 30s

networks:
  cluster: { internal: true }
  players: {}

volumes:
  keys: {}
