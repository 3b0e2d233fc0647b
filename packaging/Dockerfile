# From the top of the repository: docker build --file packaging/Dockerfile --tag pressmark .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --profile dist

FROM debian:bookworm-slim
# Certificates are for identity providers and models. git gives documents their dates, and reads
# another user's repository only if it is listed as safe.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory /docs \
    && useradd --uid 1000 --user-group --home-dir /data pressmark \
    && install --directory --owner pressmark --group pressmark --mode 700 /data
COPY --from=build /source/target/dist/pressmark /usr/local/bin/pressmark
USER 1000:1000
ENV PRESSMARK_INDEX=/data/index HF_HOME=/data/models
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["pressmark"]
CMD ["serve", "/docs", "--http", "0.0.0.0:8080"]
