# A cluster on one computer. No port is published, and every connection needs a certificate.
#   deploy/make-certificates.sh deploy/tls
#   export OWNER="$(id -u):$(id -g)" WORK=/folder/with/the/job/and/its/corpus
#   docker compose -f deploy/compose.yaml build
#   docker compose -f deploy/compose.yaml up --detach --scale worker=4   # add --profile gpu for a card
#   docker compose -f deploy/compose.yaml run --rm job job.toml
# Or, to leave it running:
#   docker compose -f deploy/compose.yaml run --rm --entrypoint stylodist job \
#     submit job.toml --scheduler tls://scheduler:8786
name: stylodist

x-member: &member
  image: stylodist
  pull_policy: never
  user: ${OWNER:-1000:1000}
  environment: {STYLODIST_CACHE: /data/.stylodist-cache}
  volumes:
    - ./tls:/tls:ro
    - ${WORK:-.}:/data

services:
  scheduler:
    <<: *member
    # The one service that builds this image.
    build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
    init: true  # Collects the processes of submitted jobs.
    command: [dask, scheduler, --protocol, tls, --dashboard-address, "127.0.0.1:0"]

  worker:
    <<: *member
    command: [dask, worker, "tls://scheduler:8786", --nthreads, "1", --dashboard-address, "127.0.0.1:0"]
    depends_on: [scheduler]
    restart: on-failure

  gpu-worker:
    <<: *member
    profiles: [gpu]
    image: stylodist:cuda
    build: {context: .., dockerfile: deploy/Dockerfile, target: cuda}
    command:
      [dask, worker, "tls://scheduler:8786", --nthreads, "1", --resources, GPU=1, --dashboard-address, "127.0.0.1:0"]
    depends_on: [scheduler]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  job:
    <<: *member
    profiles: [job]
    entrypoint: [stylodist, run, --scheduler, "tls://scheduler:8786"]
    working_dir: /data
    depends_on: [worker]
