# Needs Docker Compose 2.23.1 or later, for the `content` of its configs.
# LIFECTL_PASSWORD goes into URLs as it is, so use letters and digits only.
name: lifectl

x-server: &server
  image: redis:8-alpine
  command: [redis-server, /etc/lifectl.conf]
  restart: unless-stopped
  environment:
    REDISCLI_AUTH: ${LIFECTL_PASSWORD:?Set LIFECTL_PASSWORD first}
  healthcheck: &ping
    test: [CMD-SHELL, redis-cli ping | grep -q PONG]
    interval: 2s
    timeout: 2s
    retries: 150
  logging: &rotated
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

# Sentinels and their servers write who is the primary into their configuration, so each runs on
# a copy in its volume. The copy is made once: a later LIFECTL_PASSWORD does not reach it.
x-replicated: &replicated
  <<: *server
  profiles: [failover]
  user: redis
  entrypoint:
    - sh
    - -c
    - '[ -f own.conf ] || cat /etc/lifectl.conf > own.conf; exec redis-server own.conf "$$@"'
    - sh
  command: []
  configs: [{ source: replica, target: /etc/lifectl.conf }]

x-sentinel: &sentinel
  <<: *replicated
  command: [--sentinel]
  configs: [{ source: sentinel, target: /etc/lifectl.conf }]
  healthcheck:
    <<: *ping
    test: [CMD-SHELL, redis-cli -p 26379 sentinel ckquorum log | grep -q ^OK]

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

  worker: &worker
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
    healthcheck:
      test: [CMD, lifectl, status, --check]
      interval: 15s
      timeout: 15s
      start_period: 2m
    logging: *rotated

  # With no LIFECTL_TOKEN, `docker compose logs web` has the link that signs a browser in.
  web:
    <<: *worker
    command: [serve, --host, 0.0.0.0, --port, "8323"]
    environment:
      LIFECTL_URL: redis://:${LIFECTL_PASSWORD}@log:6379
      LIFECTL_SCRATCH_URL: redis://:${LIFECTL_PASSWORD}@scratch:6379
      LIFECTL_TOKEN: ${LIFECTL_TOKEN:-}
    ports: ["127.0.0.1:8323:8323"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8323/healthz")
      interval: 15s
      timeout: 5s
      start_period: 30s

  # The failover profile has a log of its own. Start it with: docker compose up failover-worker
  # Addresses are fixed, because a stopped container loses its name and the lookup stalls Sentinel.
  log-1:
    <<: *replicated
    configs: [{ source: primary, target: /etc/lifectl.conf }]
    networks: { failover: { ipv4_address: 172.29.79.11 } }
    volumes: ["log-1:/data"]

  log-2:
    <<: *replicated
    networks: { failover: { ipv4_address: 172.29.79.12 } }
    volumes: ["log-2:/data"]

  log-3:
    <<: *replicated
    networks: { failover: { ipv4_address: 172.29.79.13 } }
    volumes: ["log-3:/data"]

  sentinel-1:
    <<: *sentinel
    networks: { failover: { ipv4_address: 172.29.79.21 } }
    volumes: ["sentinel-1:/data"]

  sentinel-2:
    <<: *sentinel
    networks: { failover: { ipv4_address: 172.29.79.22 } }
    volumes: ["sentinel-2:/data"]

  sentinel-3:
    <<: *sentinel
    networks: { failover: { ipv4_address: 172.29.79.23 } }
    volumes: ["sentinel-3:/data"]

  failover-worker:
    <<: *worker
    profiles: [failover]
    environment:
      LIFECTL_URL: redis+sentinel://:${LIFECTL_PASSWORD}@172.29.79.21:26379,172.29.79.22:26379,172.29.79.23:26379/log
      LIFECTL_SCRATCH_URL: redis://:${LIFECTL_PASSWORD}@scratch:6379
    networks: [default, failover]
    depends_on:
      log-1: { condition: service_healthy }
      log-2: { condition: service_healthy }
      log-3: { condition: service_healthy }
      sentinel-1: { condition: service_healthy }
      sentinel-2: { condition: service_healthy }
      sentinel-3: { condition: service_healthy }
      scratch: { condition: service_healthy }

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
  primary:
    content: |
      requirepass ${LIFECTL_PASSWORD}
      masterauth ${LIFECTL_PASSWORD}
      appendonly yes
      appendfsync always
      save ""
      maxmemory-policy noeviction
      repl-backlog-size 64mb
      repl-diskless-sync-delay 0
  replica:
    content: |
      requirepass ${LIFECTL_PASSWORD}
      masterauth ${LIFECTL_PASSWORD}
      appendonly yes
      appendfsync always
      save ""
      maxmemory-policy noeviction
      repl-backlog-size 64mb
      repl-diskless-sync-delay 0
      replicaof 172.29.79.11 6379
  sentinel:
    content: |
      port 26379
      requirepass ${LIFECTL_PASSWORD}
      sentinel monitor log 172.29.79.11 6379 2
      sentinel auth-pass log ${LIFECTL_PASSWORD}
      sentinel down-after-milliseconds log 3000
      sentinel failover-timeout log 15000

networks:
  failover:
    ipam:
      config: [{ subnet: 172.29.79.0/24, ip_range: 172.29.79.128/25 }]

volumes:
  log:
  log-1:
  log-2:
  log-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
  kernels:
