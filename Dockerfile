# The base needs python3 (3.11 or later) with its venv module, and useradd.
ARG BASE=python:3.11.14-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt deploy/constraints.txt ./
RUN python3 -m venv /opt/glassbox \
 && /opt/glassbox/bin/pip install --quiet --only-binary :all: -r requirements.txt -c constraints.txt
COPY . .
RUN /opt/glassbox/bin/pip install --quiet --no-deps .

FROM ${BASE}
RUN useradd --uid 10001 --user-group --create-home glassbox \
 && install -d -o glassbox -g glassbox /data /var/cache/glassbox
COPY --from=build /opt/glassbox /opt/glassbox
# The cache lies in the image and not in the volume, so each release arrives with its own, already filled.
ENV PATH=/opt/glassbox/bin:$PATH GLASSBOX_HOME=/data GLASSBOX_SCRATCH=/var/cache/glassbox PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
# Compiles the Numba loops, and computes every lab's defaults and presets.
RUN glassbox warm
VOLUME /data
EXPOSE 8050
# On another kind of processor than the one that built it, the image compiles again before it serves.
HEALTHCHECK --interval=15s --timeout=10s --start-period=180s \
  CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8050); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["glassbox", "--host", "0.0.0.0", "--port", "8050"]
