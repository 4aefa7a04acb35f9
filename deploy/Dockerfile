# From the top of the repository: docker build -f deploy/Dockerfile -t wentle .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo xtask dist && mkdir /dist && tar xf target/dist/wentle-*.tar.gz --strip-components 1 -C /dist

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /dist /opt/wentle
ENV PATH=/opt/wentle:$PATH
USER 65532:65532
EXPOSE 8000
ENTRYPOINT ["wentle"]
CMD ["serve", "--host", "0.0.0.0"]
