# A small fleet on one machine. docs/operations.md says how to make the .env file that it needs.
name: preflight

x-preflight: &preflight
  build: .
  restart: unless-stopped
  # Longer than PREFLIGHT_DRAIN_SECONDS.
  stop_grace_period: 90s
  depends_on:
    postgres: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}
    clamd: {condition: service_started}

x-settings: &settings
  PREFLIGHT_SECRET_KEY: ${PREFLIGHT_SECRET_KEY:?Set it in .env}
  PREFLIGHT_BASE_URL: ${PREFLIGHT_BASE_URL:-http://127.0.0.1:8000}
  PREFLIGHT_DATABASE_URL: postgresql://preflight:${POSTGRES_PASSWORD:?Set it in .env}@postgres/preflight
  PREFLIGHT_STORAGE_URL: s3://preflight
  PREFLIGHT_CLAMD: clamd:3310
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ACCESS_KEY_ID: preflight
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?Set it in .env}
  AWS_REGION: us-east-1

services:
  api:
    <<: *preflight
    command: [serve, --host, 0.0.0.0, --no-worker]
    environment: *settings
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 15s
      start_period: 60s

  document-worker:
    <<: *preflight
    command: [worker]
    environment:
      <<: *settings
      PREFLIGHT_WORKER_TAKES: documents

  web-worker:
    <<: *preflight
    command: [worker]
    environment:
      <<: *settings
      PREFLIGHT_WORKER_TAKES: web
    shm_size: 1gb
    # Chromium's sandbox makes namespaces and calls chroot, which Docker's default filter allows only with these.
    # The process is not root, so it does not hold them itself.
    cap_add: [SYS_ADMIN, SYS_CHROOT]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17.6
    restart: unless-stopped
    environment:
      POSTGRES_USER: preflight
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, preflight]
      interval: 3s
      retries: 30

  s3:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port checks credentials, so the other parts listen on the container's loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=1024
      -volume.max=0 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0 -s3.config=/etc/s3.json
    configs: [{source: s3, target: /etc/s3.json}]
    volumes: [s3:/data]

  bucket:
    image: *seaweedfs
    network_mode: service:s3
    depends_on: [s3]
    restart: on-failure
    entrypoint: [sh, -c]
    command:
      - >-
        printf 's3.bucket.create -name preflight\n' | weed shell -master=127.0.0.1:9333;
        printf 's3.bucket.list\n' | weed shell -master=127.0.0.1:9333 | grep -qw preflight

  clamd:
    image: clamav/clamav-debian:1.4
    restart: unless-stopped
    configs: [{source: clamd, target: /etc/clamav/clamd.conf}]
    volumes: [clamav:/var/lib/clamav]

configs:
  s3:
    content: |
      {"identities": [{"name": "preflight", "actions": ["Admin", "Read", "Write", "List"],
        "credentials": [{"accessKey": "preflight", "secretKey": "${S3_SECRET}"}]}]}
  clamd:
    content: |
      User clamav
      LocalSocket /tmp/clamd.sock
      TCPSocket 3310
      StreamMaxLength 510M
      MaxFileSize 510M
      MaxScanSize 2000M
      AlertExceedsMax yes

volumes:
  postgres:
  s3:
  clamav:
