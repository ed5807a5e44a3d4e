# Needs Docker Compose 2.23.1 or later, for the `content` of its configs.
# LIFECTL_PASSWORD goes into URLs as it is, so use letters and digits only.
name: lifectl

x-server: &server
  image: redis:8-alpine
  command: [redis-server, /etc/lifectl.conf]
  restart: unless-stopped
  environment:
    REDISCLI_AUTH: ${LIFECTL_PASSWORD:?Set LIFECTL_PASSWORD first}
  healthcheck:
    test: [CMD-SHELL, redis-cli ping | grep -q PONG]
    interval: 2s
    timeout: 2s
    retries: 150
  logging: &rotated
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

services:
  log:
    <<: *server
    configs: [{ source: log, target: /etc/lifectl.conf }]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["log:/data"]

  scratch:
    <<: *server
    configs: [{ source: scratch, target: /etc/lifectl.conf }]
    ports: ["127.0.0.1:6380:6379"]
    tmpfs: [/data]

  worker:
    build: .
    command: [worker, -n, "1"]
    init: true
    restart: unless-stopped
    stop_grace_period: 15s
    environment:
      LIFECTL_URL: redis://:${LIFECTL_PASSWORD}@log:6379
      LIFECTL_SCRATCH_URL: redis://:${LIFECTL_PASSWORD}@scratch:6379
    volumes: ["kernels:/home/lifectl/kernels"]
    depends_on:
      log: { condition: service_healthy }
      scratch: { condition: service_healthy }
    logging: *rotated

# Files, so that the password is in no process's arguments.
configs:
  log:
    content: |
      requirepass ${LIFECTL_PASSWORD}
      appendonly yes
      appendfsync always
      save ""
      maxmemory-policy noeviction
  scratch:
    content: |
      requirepass ${LIFECTL_PASSWORD}
      appendonly no
      save ""

volumes:
  log:
  kernels:
