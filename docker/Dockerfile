# From the repository's root:
#   docker build -f docker/Dockerfile -t throng .
#   docker run -p 7777:7777/udp -v "$PWD/config:/etc/throng:ro" -e THRONG_AUTH_ALLOWANONYMOUS=true throng
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/packages scripts/
RUN scripts/packages build
COPY . .
RUN scripts/build && strip build/bin/* build/lib/libthrong.so

FROM ${BASE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends libenet7 libspdlog1.10 libfmt9 libtomlplusplus3 liblua5.4-0 \
       libsodium23 libjemalloc2 libtinygltf2d \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin throng
COPY --from=build /src/build/bin/ /usr/local/bin/
COPY --from=build /src/build/lib/ /usr/local/lib/

# The demo game. Mount a folder over it, not a file: an editor's save replaces the file, and a mounted file
# would stay the old one.
COPY config/ /etc/throng/

# Beyond loopback the server needs an auth setting. Without one it exits, and says what to set.
ENV THRONG_SERVER_ADDRESS=0.0.0.0
USER 10001:10001
EXPOSE 7777/udp
ENTRYPOINT ["/usr/local/bin/throngd", "--config", "/etc/throng/throng.toml"]
