# From the repository's root:
#   docker build -f docker/Dockerfile -t throng .
#   docker run -p 127.0.0.1:7777:7777/udp --stop-timeout 30 -v "$PWD/config:/etc/throng:ro" \
#     -e THRONG_AUTH_ALLOWANONYMOUS=true throng
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/packages scripts/
RUN scripts/packages build
COPY . .
RUN scripts/build && cpack --config build/CPackConfig.cmake -B /package

FROM ${BASE}
COPY --from=build /package/*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/*.deb ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin throng

# The demo game. Mount a folder over it, not a file: an editor's save replaces the file, and a mounted file
# would stay the old one.
COPY config/ /etc/throng/

# Beyond loopback the server needs an auth setting. Without one it exits, and says what to set.
ENV THRONG_SERVER_ADDRESS=0.0.0.0
USER 10001:10001
EXPOSE 7777/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
    CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${THRONG_ADMIN_PORT:-7778}/healthz"
ENTRYPOINT ["/usr/bin/throngd", "--config", "/etc/throng/throng.toml"]
