# Noticebar and PostgreSQL on one machine, for a proxy on that machine to reach at 127.0.0.1:8000.
# docs/deploying.md says how to start it.

name: noticebar

services:
  noticebar:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --bind, "0.0.0.0:8000", --workers, "2"]
    ports: ["127.0.0.1:8000:8000"]
    env_file: .env
    environment:
      NOTICEBAR_DATABASE_URL: postgresql://noticebar@postgres/noticebar
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
      NOTICEBAR_PUBLIC_URL: ${NOTICEBAR_PUBLIC_URL:-http://127.0.0.1:8000}
    # The generated secret is kept here.
    volumes: ["data:/data"]
    ulimits:
      nofile: 65536
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: noticebar
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server opens only once its first-time set-up is done.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, noticebar]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  postgres:
