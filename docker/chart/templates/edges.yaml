{{- $port := int .Values.edges.port }}
{{- $web := int .Values.edges.webSocketPort }}
apiVersion: apps/v1
kind: Deployment
{{ include "throng.metadata" (list . "edge") }}
spec:
  # One at a time hands its players to the rest, and leaves its node's port to its successor.
  strategy:
    rollingUpdate: { maxUnavailable: 1, maxSurge: 0 }
  selector:
    matchLabels: {{- include "throng.labels" (list . "edge") | nindent 6 }}
  template:
    {{- include "throng.pod" (list . "edge") | nindent 4 }}
          resources: {{ toJson .Values.edges.resources }}
          env:
            - name: THRONG_CLUSTER_PUBLICADDRESS
              {{- if .Values.edges.publicAddress }}
              value: {{ .Values.edges.publicAddress | quote }}
              {{- else }}
              valueFrom: { fieldRef: { fieldPath: status.hostIP } }
              {{- end }}
            - { name: THRONG_CLUSTER_PUBLICURL, value: {{ .Values.edges.publicUrl | quote }} }
          ports:
            - { name: game, containerPort: {{ $port }}, hostPort: {{ $port }}, protocol: UDP }
            {{- if gt $web 0 }}
            - { name: browsers, containerPort: {{ $web }} }
            {{- end }}
---
apiVersion: v1
kind: Service
{{ include "throng.metadata" (list . "edge") }}
spec:
  type: {{ .Values.edges.serviceType }}
  {{- if ne .Values.edges.serviceType "ClusterIP" }}
  # The limits on each address need the client's own.
  externalTrafficPolicy: Local
  {{- end }}
  selector: {{- include "throng.labels" (list . "edge") | nindent 4 }}
  ports:
    - { name: game, port: {{ $port }}, protocol: UDP }
    {{- if gt $web 0 }}
    - { name: browsers, port: {{ $web }} }
    {{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "throng.metadata" (list . "edge") }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ .Release.Name }}-edge }
  minReplicas: {{ int .Values.edges.minReplicas }}
  maxReplicas: {{ int .Values.edges.maxReplicas }}
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: {{ int .Values.edges.targetCpuPercent }} } }
  behavior:
    scaleDown:
      policies: [{ type: Pods, value: 1, periodSeconds: 120 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "throng.metadata" (list . "edge") }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "throng.labels" (list . "edge") | nindent 6 }}
