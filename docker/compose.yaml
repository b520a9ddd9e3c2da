# docker compose -f docker/compose.yaml up --build
services:
  throng:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: throng
    ports:
      # This machine only. Give the server keys before you publish it further.
      - "127.0.0.1:7777:7777/udp"
    environment:
      # Anyone who can reach the port may play.
      THRONG_AUTH_ALLOWANONYMOUS: "true"
    volumes:
      - ../config:/etc/throng:ro
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s   # longer than Backend.ShutdownSeconds and the backstop's 10 s
    restart: unless-stopped
