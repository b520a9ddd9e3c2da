# An Agones Fleet. docs/deployment.md says how to make the Secret, and where to name your image.
# allocation.yaml finds a player one of its servers.
apiVersion: v1
kind: ConfigMap
metadata:
  name: throng
data:
  # Live keys follow an edit within the kubelet's sync period.
  throng.toml: |
    FormatVersion = 1

    [Server]
    Address = "0.0.0.0"
    Port = 7777
    MaxClients = 2000
    Shards = 3              # one fewer than the CPUs below
    DrainOnSigterm = true
    DrainSeconds = 300
    EmptySeconds = 60       # longer than a player takes from an allocation to connecting

    [PlayerClient.Networking]
    NumInForeground = 50
    NumInMidground = 500

    [Game]
    Path = "/etc/throng/arena"

    [Auth]
    TokenKeyFile = "/etc/throng-keys/token.key"
    ServerKeyFile = "/etc/throng-keys/server.key"

    # For Prometheus. With no TokenFile, only health and metrics are served.
    [Admin]
    Address = "0.0.0.0"

    [Log]
    Format = "json"
---
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: throng
spec:
  replicas: 1
  # Agones neither updates nor removes an allocated server, but gives it this label. The daemon then offers no
  # more room, and ends once it has emptied.
  allocationOverflow:
    labels: { throng-retiring: "true" }
  template:
    spec:
      # A node may be drained: on SIGTERM the server drains too, within the ten minutes that this promises.
      eviction:
        safe: Always
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      counters:
        players:
          count: 0
          capacity: 2000
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "7778"
        spec:
          terminationGracePeriodSeconds: 330
          enableServiceLinks: false   # a Service named throng-admin would set THRONG_ADMIN_PORT
          containers:
            - name: throng
              image: throng
              args: ["--config", "/etc/throng-settings/throng.toml"]
              env:
                - { name: THRONG_AUTH_AUDIENCE, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
              resources:
                requests: { cpu: "4", memory: 512Mi }
                limits: { memory: 1Gi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: settings, mountPath: /etc/throng-settings, readOnly: true }
                - { name: keys, mountPath: /etc/throng-keys, readOnly: true }
          volumes:
            - { name: settings, configMap: { name: throng } }
            - { name: keys, secret: { secretName: throng-keys } }
---
# Keeps room for 1,000 more players, in up to ten worlds.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: throng
spec:
  fleetName: throng
  policy:
    type: Counter
    counter:
      key: players
      bufferSize: 1000
      minCapacity: 2000
      maxCapacity: 20000
