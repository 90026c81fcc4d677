# docker compose up                       one server
# docker compose --profile scale-out up   web replicas behind a balancer, with Redis and Celery workers
# Settings come from the shell, or from a file .env beside this one. docs/deployment.md lists them.
name: glassbox

x-settings: &settings
  GLASSBOX_HOME: /data # the volume, whatever .env says
  GLASSBOX_SCRATCH: /var/cache/glassbox # filled by the build
  GLASSBOX_COURSE:
  GLASSBOX_PREFIX:
  GLASSBOX_PASSCODE:
  GLASSBOX_EMBED_SITES:
  GLASSBOX_PROXIES:
  GLASSBOX_LOG_REQUESTS: ${GLASSBOX_LOG_REQUESTS:-true}
  GLASSBOX_WEB_WORKERS:
  GLASSBOX_JOB_WORKERS:
  GLASSBOX_JOB_SECONDS:
  GLASSBOX_QUEUE_LIMIT:
  GLASSBOX_CACHE_MB:
  GLASSBOX_MEMORY_MB:
  GLASSBOX_TABLES_MB:
  GLASSBOX_REDIS_URL:

x-service: &service
  restart: unless-stopped
  logging:
    options: { max-size: 10m, max-file: "5" }

x-glassbox: &glassbox
  <<: *service
  build: .
  # All of it, so that the server sees a misspelt name and refuses to start.
  env_file: [{ path: .env, required: false }]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  volumes: ["data:/data"]

services:
  glassbox:
    <<: *glassbox
    profiles: [""] # whenever no profile is named
    environment: *settings
    ports: ["${PUBLISH:-8050}:8050"]

  balancer:
    <<: *service
    profiles: [scale-out]
    image: nginx:1.28.0-alpine
    volumes: ["./deploy/balancer.conf:/etc/nginx/conf.d/default.conf:ro"]
    ports: ["${PUBLISH:-8050}:8050"]
    depends_on:
      web: { condition: service_healthy }

  web:
    <<: *glassbox
    profiles: [scale-out]
    environment: &shared
      <<: *settings
      GLASSBOX_REDIS_URL: ${GLASSBOX_REDIS_URL:-redis://redis:6379/0}
      GLASSBOX_PROXIES: ${GLASSBOX_PROXIES:-1} # the balancer is one
    deploy:
      replicas: ${WEB_REPLICAS:-2}
    depends_on: [redis]

  worker:
    <<: *glassbox
    profiles: [scale-out]
    command: [glassbox, worker]
    environment: *shared
    healthcheck: { disable: true } # it serves no HTTP, and exits if it fails
    cpu_shares: 102 # a low priority counts only within one container, so sliders need this to come first
    deploy:
      replicas: ${WORKER_REPLICAS:-1}
    depends_on: [redis]

  redis: # holds nothing that cannot be computed again
    <<: *service
    profiles: [scale-out]
    image: redis:7.4.6-alpine
    command: [redis-server, --save, "", --maxmemory, "${GLASSBOX_CACHE_MB:-1024}mb", --maxmemory-policy, volatile-lru]

volumes:
  data:
