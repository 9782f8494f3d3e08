FROM python:3.11-slim-bookworm AS build
COPY --from=node:20-bookworm-slim /usr/local /usr/local
RUN apt-get update && apt-get install --yes --no-install-recommends make libstdc++6
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheels /source

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists
RUN --mount=from=build,source=/wheels,target=/wheels pip install --no-cache-dir /wheels/*.whl \
    && useradd --create-home veilmatch && install --directory --owner veilmatch --mode 700 /data
USER veilmatch
ENV VEILMATCH_DATA=/data VEILMATCH_JSON_LOGS=1
VOLUME /data
EXPOSE 8000
CMD ["veilmatch", "serve", "--host", "0.0.0.0"]
