ARG RUST_IMAGE=rust:1.95-slim
FROM ${RUST_IMAGE} AS build
WORKDIR /app
COPY Cargo.toml Cargo.lock ./
# Compiling the SDK takes most of the time, so it gets a layer that outlives edits.
RUN mkdir src && touch src/lib.rs && cargo build --locked && rm -r src
COPY . .
RUN cargo build --locked

FROM ${RUST_IMAGE}
COPY --from=build /app/target/debug/client /
USER 65534
CMD ["/client"]
