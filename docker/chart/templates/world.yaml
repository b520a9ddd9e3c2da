apiVersion: apps/v1
kind: Deployment
{{ include "throng.metadata" (list . "world") }}
spec:
  # A second world of one name would refuse to start.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "throng.labels" (list . "world") | nindent 6 }}
  template:
    {{- include "throng.pod" (list . "world") | nindent 4 }}
          resources: {{ toJson .Values.world.resources }}
---
apiVersion: v1
kind: Service
{{ include "throng.metadata" (list . "world") }}
spec:
  selector: {{- include "throng.labels" (list . "world") | nindent 4 }}
  # A draining world is not ready, and can still be asked.
  publishNotReadyAddresses: true
  ports:
    - { name: admin, port: 7778 }
