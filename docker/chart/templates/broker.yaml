{{- if not .Values.broker.url }}
apiVersion: v1
kind: ConfigMap
{{ include "throng.metadata" (list . "broker") }}
data:
  nats.conf: |
    tls { cert_file: /etc/throng-broker/tls.crt, key_file: /etc/throng-broker/tls.key }
---
apiVersion: apps/v1
kind: Deployment
{{ include "throng.metadata" (list . "broker") }}
spec:
  # Two would not know of each other.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "throng.labels" (list . "broker") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "throng.labels" (list . "broker") | nindent 8 }}
    spec:
      {{- include "throng.confinement" . | nindent 6 }}
      volumes:
        - { name: settings, configMap: { name: {{ .Release.Name }}-broker } }
        - { name: broker, secret: { secretName: {{ .Values.broker.secret | quote }} } }
      containers:
        - name: nats
          image: {{ .Values.broker.image | quote }}
          args: [--config, /etc/nats/nats.conf, --user, {{ .Values.broker.user | quote }}, --pass, $(PASSWORD)]
          env:
            - { name: PASSWORD, valueFrom: { secretKeyRef: { name: {{ .Values.broker.secret | quote }}, key: password } } }
          {{- include "throng.containerConfinement" . | nindent 10 }}
          resources: {{ toJson .Values.broker.resources }}
          volumeMounts:
            - { name: settings, mountPath: /etc/nats, readOnly: true }
            - { name: broker, mountPath: /etc/throng-broker, readOnly: true }
---
apiVersion: v1
kind: Service
{{ include "throng.metadata" (list . "broker") }}
spec:
  selector: {{- include "throng.labels" (list . "broker") | nindent 4 }}
  ports:
    - { name: nats, port: 4222 }
{{- end }}
