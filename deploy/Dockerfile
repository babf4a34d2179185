# From the top of the repository: docker build -f deploy/Dockerfile -t noticebar .

FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY dashboard dashboard
COPY migrations migrations
COPY static static
COPY templates templates
RUN python -m venv /opt/noticebar \
    && /opt/noticebar/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
RUN useradd --system --uid 10001 noticebar && install -d -m 700 -o noticebar /data
COPY --from=build /opt/noticebar /opt/noticebar
ENV PATH=/opt/noticebar/bin:$PATH NOTICEBAR_DATA_DIR=/data
USER noticebar
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["noticebar"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
