# A cluster on one computer. No port is published, and every connection needs a certificate.
#   deploy/make-certificates.sh deploy/tls
#   export OWNER="$(id -u):$(id -g)" WORK=/folder/with/the/job/and/its/corpus
#   docker compose -f deploy/compose.yaml up --detach --scale worker=4   # add --profile gpu for a card
#   docker compose -f deploy/compose.yaml run --rm job job.toml
name: stylodist

x-member: &member
  image: stylodist
  build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
  user: ${OWNER:-1000:1000}
  volumes:
    - ./tls:/tls:ro
    - ${WORK:-.}:/data:ro

services:
  scheduler:
    <<: *member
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
    environment: {STYLODIST_CACHE: /data/.stylodist-cache}
    volumes:
      - ./tls:/tls:ro
      - ${WORK:-.}:/data
    depends_on: [worker]
