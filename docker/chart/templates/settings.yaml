apiVersion: v1
kind: ConfigMap
{{ include "throng.metadata" (list . "settings") }}
data:
  world.toml: |
    [Server]
    MaxClients = {{ int .Values.world.maxClients }}

    [Game]
    Path = {{ toJson .Values.gamePath }}
    {{ include "throng.sharedSettings" (list . "world") | nindent 4 }}
    {{ .Values.settings | nindent 4 }}
  edge.toml: |
    [Server]
    Address = "0.0.0.0"
    Port = {{ int .Values.edges.port }}
    WebSocketPort = {{ int .Values.edges.webSocketPort }}
    MaxClients = {{ int .Values.world.maxClients }}
    Shards = {{ int .Values.edges.shards }}
    DrainOnSigterm = true
    DrainSeconds = 60

    [WebSocket]
    Origins = {{ toJson .Values.edges.origins }}
    Proxies = {{ toJson .Values.edges.proxies }}
    {{ include "throng.sharedSettings" (list . "edge") | nindent 4 }}
