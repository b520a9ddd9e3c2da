# docs/cluster.md says how to make the two Secrets.

# Your own image, with your game in it.
image: throng
gamePath: /etc/throng/arena

# It has token.key and server.key, and admin.key for the admin API.
keysSecret: throng-keys

# More of throng.toml, for the world. Live keys follow an edit within the kubelet's sync period.
settings: |
  [PlayerClient.Networking]
  NumInForeground = 50
  NumInMidground = 500

broker:
  # That of a broker of your own, as tls://HOST:PORT. With none, the chart runs one.
  url: ""
  image: nats:2.10
  # It has password and ca.crt. For the chart's own broker it also has tls.crt and tls.key, for the name RELEASE-broker.
  secret: throng-broker
  user: throng
  resources:
    requests: { cpu: 500m, memory: 256Mi }

world:
  maxClients: 10000
  resources:
    requests: { cpu: "2", memory: 1Gi }
  # Rules of a NetworkPolicy, for the services that the game's scripts call.
  egress: []

edges:
  minReplicas: 2
  maxReplicas: 8
  targetCpuPercent: 60
  shards: 3   # one fewer than the CPUs below
  resources:
    requests: { cpu: "4", memory: 512Mi }
  # Each edge has this UDP port of its node, so a node runs one.
  port: 7777
  # Where clients resume. By default it is the node's own address. If they cannot reach that, give the Service's.
  publicAddress: ""
  serviceType: LoadBalancer
  # A TCP port for browsers, or -1 for none. It speaks ws://, so put a proxy for TLS in front, and name that here.
  webSocketPort: -1
  publicUrl: ""
  origins: []
  proxies: []

networkPolicy:
  enabled: true
  # Who may reach the admin ports.
  admins:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
