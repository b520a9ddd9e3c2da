# docker compose -f docker/compose.yaml up --build
services:
  throng:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: throng
    ports:
      - "7777:7777/udp"
    environment:
      # Anyone who can reach the port may play.
      THRONG_AUTH_ALLOWANONYMOUS: "true"
    volumes:
      - ../config:/etc/throng:ro
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 20s   # longer than Backend.ShutdownSeconds
    restart: unless-stopped
