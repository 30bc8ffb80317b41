FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/preflight \
 && /opt/preflight/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim-bookworm
RUN apt-get update \
 && apt-get install -y --no-install-recommends chromium-headless-shell fonts-dejavu-core fonts-liberation fonts-noto-cjk tini \
    fonts-crosextra-caladea fonts-crosextra-carlito tesseract-ocr-ara tesseract-ocr-kor tesseract-ocr-rus tesseract-ocr-vie \
    libreoffice-calc libreoffice-impress libreoffice-writer \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 preflight \
 && install -d -o preflight -m 700 /data
COPY --from=build /opt/preflight /opt/preflight
# For folders on other servers. Debian's is years older than the one that is tested.
COPY --from=rclone/rclone:1.73 /usr/local/bin/rclone /usr/local/bin/rclone
ENV PATH=/opt/preflight/bin:$PATH PREFLIGHT_DATA_DIR=/data
# Not root, so that Chromium runs in its sandbox. That also needs user namespaces: see docs/operations.md.
USER preflight
VOLUME /data
EXPOSE 8000
# tini reaps the processes that a killed browser leaves.
ENTRYPOINT ["tini", "--", "preflight"]
CMD ["serve", "--host", "0.0.0.0"]
