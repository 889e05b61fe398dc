FROM python:3.11-slim-bookworm

# Debian's archive keeps only the current Chromium, so its packages cannot be pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-liberation fonts-noto-cjk tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp webtools \
    && install -d -o webtools -g webtools /data /data/downloads

WORKDIR /opt/webtools/source
COPY requirements.txt requirements-ocr.txt ./
# --build-arg EXTRA=ocr adds OCR.
ARG EXTRA=
RUN python -m venv /opt/webtools/venv \
    && /opt/webtools/venv/bin/pip install --no-cache-dir --only-binary :all: -r "requirements${EXTRA:+-$EXTRA}.txt"
COPY pyproject.toml README.md LICENSE ./
COPY app app
RUN /opt/webtools/venv/bin/pip install --no-cache-dir --no-deps .

# Docker's default seccomp profile rules out Chromium's own sandbox: the container is the boundary.
# The key itself is made at run time; this only says where.
# hadolint ignore=DL3064
ENV PATH=/opt/webtools/venv/bin:$PATH \
    WEBTOOLS_HOST=0.0.0.0 \
    WEBTOOLS_PORT=8000 \
    WEBTOOLS_API_KEY_FILE=/data/api-key \
    WEBTOOLS_BROWSER_SANDBOX=false

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['WEBTOOLS_PORT'])); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["tini", "--", "webtools"]
CMD ["serve"]
