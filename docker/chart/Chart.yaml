apiVersion: v2
name: throng
description: One Throng world, its NATS broker, and edges that scale
version: 2.0.0
kubeVersion: ">=1.25.0-0"
