FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml requirements-dev.txt README.md LICENSE ./
COPY cli cli
COPY services services
COPY shared shared
RUN python -m venv /opt/lifectl \
    && /opt/lifectl/bin/pip install --no-cache-dir --constraint requirements-dev.txt .

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 lifectl \
    && install -d -o lifectl /home/lifectl/kernels
COPY --from=build /opt/lifectl /opt/lifectl
# Kernels are compiled for the CPU they run on, so not while the image is built.
ENV PATH=/opt/lifectl/bin:$PATH NUMBA_CACHE_DIR=/home/lifectl/kernels
USER lifectl
WORKDIR /home/lifectl
ENTRYPOINT ["lifectl"]
CMD ["worker"]
