{{- if .Values.networkPolicy.enabled }}
{{- range $role := list "world" "edge" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "throng.metadata" (list $ $role) }}
spec:
  podSelector:
    matchLabels: {{- include "throng.labels" (list $ $role) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- with $.Values.networkPolicy.admins }}
    - from: {{ toJson . }}
      ports: [{ port: 7778 }]
    {{- end }}
    {{- if eq $role "edge" }}
    - ports:
        - { port: {{ int $.Values.edges.port }}, protocol: UDP }
        {{- if gt (int $.Values.edges.webSocketPort) 0 }}
        - { port: {{ int $.Values.edges.webSocketPort }} }
        {{- end }}
    {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - ports: [{ port: {{ regexFind ":[0-9]+" $.Values.broker.url | trimPrefix ":" | default 4222 }} }]
      {{- if not $.Values.broker.url }}
      to:
        - podSelector:
            matchLabels: {{- include "throng.labels" (list $ "broker") | nindent 14 }}
      {{- end }}
    {{- if eq $role "world" }}
    {{- range $.Values.world.egress }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
---
{{- end }}
{{- if not .Values.broker.url }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "throng.metadata" (list . "broker") }}
spec:
  podSelector:
    matchLabels: {{- include "throng.labels" (list . "broker") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 4222 }]
      from:
        {{- range $role := list "world" "edge" }}
        - podSelector:
            matchLabels: {{- include "throng.labels" (list $ $role) | nindent 14 }}
        {{- end }}
{{- end }}
{{- end }}
