{{/* Each of these takes a list of the chart's context and a role: broker, world or edge. */}}

{{- define "throng.labels" -}}
app.kubernetes.io/name: throng
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "throng.metadata" -}}
metadata:
  name: {{ (first .).Release.Name }}-{{ last . }}
  labels: {{- include "throng.labels" . | nindent 4 }}
{{- end }}

{{- define "throng.confinement" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  fsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "throng.containerConfinement" -}}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
{{- end }}

{{/* The pod of a world or an edge, up to the last keys of its container. */}}
{{- define "throng.pod" -}}
{{- $ := first . -}}
metadata:
  labels: {{- include "throng.labels" . | nindent 4 }}
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "7778"
spec:
  {{- include "throng.confinement" . | nindent 2 }}
  terminationGracePeriodSeconds: 90
  volumes:
    - { name: settings, configMap: { name: {{ $.Release.Name }}-settings } }
    - { name: keys, secret: { secretName: {{ $.Values.keysSecret | quote }} } }
    - name: broker
      secret:
        secretName: {{ $.Values.broker.secret | quote }}
        items: [{ key: password, path: password }, { key: ca.crt, path: ca.crt }]
  containers:
    - name: throng
      image: {{ $.Values.image | quote }}
      args: [--config, /etc/throng-settings/{{ last . }}.toml]
      {{- include "throng.containerConfinement" . | nindent 6 }}
      volumeMounts:
        - { name: settings, mountPath: /etc/throng-settings, readOnly: true }
        - { name: keys, mountPath: /etc/throng-keys, readOnly: true }
        - { name: broker, mountPath: /etc/throng-broker, readOnly: true }
      startupProbe: { httpGet: { path: /healthz, port: 7778 }, periodSeconds: 2, failureThreshold: 60 }
      livenessProbe: { httpGet: { path: /healthz, port: 7778 }, periodSeconds: 5 }
      readinessProbe: { httpGet: { path: /readyz, port: 7778 }, periodSeconds: 1 }
{{- end }}

{{- define "throng.sharedSettings" -}}
{{- $ := first . -}}
[Cluster]
Role = {{ last . | title | toJson }}
Name = {{ $.Release.Name | replace "." "-" | toJson }}
Url = {{ $.Values.broker.url | default (printf "tls://%s-broker:4222" $.Release.Name) | toJson }}
User = {{ $.Values.broker.user | toJson }}
PasswordFile = "/etc/throng-broker/password"
CaFile = "/etc/throng-broker/ca.crt"

[Auth]
TokenKeyFile = "/etc/throng-keys/token.key"
ServerKeyFile = "/etc/throng-keys/server.key"

[Admin]
Address = "0.0.0.0"
TokenFile = "/etc/throng-keys/admin.key"

[Log]
Format = "json"
{{- end }}
