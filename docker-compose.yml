# One container:     docker compose up -d
# Several replicas:  docker compose --profile cluster up -d balancer
name: webtools

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-listen: &listen
  # Inside the container, whatever .env says.
  WEBTOOLS_HOST: 0.0.0.0
  WEBTOOLS_PORT: "8000"

x-service: &service
  <<: *confined
  build: { context: ., args: [EXTRA] }
  env_file:
    - path: .env
      required: false
  volumes: [data:/data]
  extra_hosts: ["host.docker.internal:host-gateway"]
  # Long enough for the calls in flight to finish.
  stop_grace_period: 40s

services:
  webtools:
    <<: *service
    environment: *listen
    ports: ["127.0.0.1:${WEBTOOLS_PORT:-8000}:8000"]

  replica:
    <<: *service
    profiles: [cluster]
    environment:
      <<: *listen
      WEBTOOLS_REDIS_URL: redis://redis:6379
    depends_on: [redis]
    deploy:
      replicas: 3

  redis:
    <<: *confined
    profiles: [cluster]
    image: redis:7.2-alpine
    user: redis
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]

  balancer:
    <<: *confined
    profiles: [cluster]
    image: nginxinc/nginx-unprivileged:1.28-alpine
    volumes: [./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro]
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      replica:
        condition: service_healthy

volumes:
  data:
