# The site on PostgreSQL and Redis, with further workers. docs/installing.md says how to start it.
x-veilmatch: &veilmatch
  build: .
  image: veilmatch
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    VEILMATCH_URL: ${VEILMATCH_URL:-http://127.0.0.1:8000}
    VEILMATCH_ANONLINK: ${VEILMATCH_ANONLINK:-0}
    VEILMATCH_PROXIES: ${VEILMATCH_PROXIES:-0}
    VEILMATCH_METRICS_TOKEN: ${VEILMATCH_METRICS_TOKEN:-}
    ENCRYPTION_KEY: ${ENCRYPTION_KEY:?Set it in .env}
    DATABASE_URL: postgres://veilmatch:${POSTGRES_PASSWORD:?Set it in .env}@database/veilmatch
    REDIS_URL: redis://queue:6379/0
    EMAIL_URL: ${EMAIL_URL:-}

services:
  site:
    <<: *veilmatch
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      database: {condition: service_healthy}
      queue: {condition: service_started}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/ready')"]
      start_period: 1m
  worker:
    <<: *veilmatch
    command: celery --app pprl_site.celery worker
    depends_on:
      site: {condition: service_healthy}
  database:
    image: postgres:15
    restart: unless-stopped
    volumes: [database:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: veilmatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username veilmatch
      interval: 5s
  queue:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  database:
