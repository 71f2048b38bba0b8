# From the project's folder:
#   docker build -f deploy/Dockerfile --target cpu  -t stylodist .
#   docker build -f deploy/Dockerfile --target cuda -t stylodist:cuda .
FROM python:3.12-slim AS base
COPY . /opt/stylodist
RUN pip install --no-cache-dir /opt/stylodist
# Any user can run the image, as Compose does with the host's, so its home is open to all.
RUN useradd --create-home --uid 1000 stylodist && chmod 1777 /home/stylodist
ENV HOME=/home/stylodist USER=stylodist
# Every connection must present a certificate from /tls/ca.pem's authority, so a container that
# was given no certificates cannot start a scheduler.
ENV NUMBA_CACHE_DIR=/tmp/numba MPLCONFIGDIR=/tmp/matplotlib CUPY_CACHE_DIR=/tmp/cupy \
    DASK_CONFIG=/etc/stylodist/tls.yaml
COPY deploy/tls.yaml /etc/stylodist/tls.yaml
WORKDIR /home/stylodist
CMD ["stylodist", "--help"]

# CuPy's wheels bring CUDA's libraries. The driver comes from the host's NVIDIA runtime.
FROM base AS cuda
RUN pip install --no-cache-dir "/opt/stylodist[gpu]"
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 1000

FROM base AS cpu
USER 1000
