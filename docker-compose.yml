# cp .env.example .env, fill it in, then: docker compose up --build --detach
# More workers: docker compose up --detach --scale worker=4
name: sweepgate

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-sweepgate: &sweepgate
  <<: *service
  build:
    context: .
    args: { NODE_VERSION: "${NODE_VERSION:-24}" }
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges:true
    # Docker's defaults refuse the namespaces that close a parser's network and hide the store from it.
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

x-environment: &environment
  REDIS_URL: redis://redis:6379
  SWEEPGATE_TOKEN: ${SWEEPGATE_TOKEN:?Set it in .env, as .env.example shows}

services:
  redis:
    <<: *service
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s

  daemon:
    <<: *sweepgate
    command: [daemon, --host, 0.0.0.0, --port, "7340"]
    env_file: [{ path: .env, required: false }]
    environment:
      <<: *environment
      SWEEPGATE_REPO: ${SWEEPGATE_REPO:?Set it in .env to the repository that holds your sweepgate.yaml}
      # Not every host lets Chromium make its own sandbox. docs/how-to/server.md says what that means.
      SWEEPGATE_NO_SANDBOX: "1"
    # For this machine only. Put a proxy with TLS in front of it.
    ports: ["127.0.0.1:7340:7340"]
    shm_size: 512mb
    volumes:
      - snapshots:/srv/sweepgate/snapshots
      - cache:/var/cache/sweepgate
      - backups:/backups
    depends_on:
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7340/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 15s
      # The first start installs the parser.
      start_period: 10m

  # It shares no volume with the daemon, and gets neither the repository nor the Slack secrets.
  worker:
    <<: *sweepgate
    command: [worker, --daemon, "http://daemon:7340", --heartbeat-file, /tmp/heartbeat]
    environment: *environment
    depends_on:
      daemon: { condition: service_healthy }
    healthcheck:
      test: [CMD-SHELL, "find /tmp/heartbeat -mmin -1 | grep -q ."]
      interval: 15s
      start_period: 30s

volumes:
  redis:
  snapshots:
  cache:
  backups:
