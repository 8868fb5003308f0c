FROM node:26-slim AS page
WORKDIR /source/web
COPY web/package.json web/package-lock.json web/.npmrc ./
RUN npm ci --include=dev --no-audit --no-fund
COPY web/ ./
RUN npm run build

FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt hatch_build.py README.md LICENSE ./
COPY examples/ examples/
COPY tarry/ tarry/
COPY --from=page /source/tarry/api/page/ tarry/api/page/
RUN python -m venv /opt/tarry \
    && TARRY_PAGE_BUILT=1 /opt/tarry/bin/pip install --no-cache-dir --constraint constraints.txt '.[otel]'

FROM python:3.14-slim
RUN useradd --uid 10001 --create-home tarry && install -d -o tarry -g tarry -m 700 /data
COPY --from=build /opt/tarry /opt/tarry
ENV PATH=/opt/tarry/bin:$PATH \
    TARRY_DATA_DIR=/data \
    TARRY_CACHE_DIR=/data/cache \
    TARRY_HOST=0.0.0.0
USER 10001
WORKDIR /home/tarry
VOLUME /data
EXPOSE 8421
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8421/readyz')"]
CMD ["tarry", "serve"]
