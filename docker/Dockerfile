# Build from the repository's root: docker build -f docker/Dockerfile .
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
WORKDIR /source
# All of the context, since hcclsim/_launcher and hcclsim/_rankworker link to folders beside it.
COPY . .
RUN python -m venv --without-pip --system-site-packages /opt/hcclsim \
    && pip --python /opt/hcclsim/bin/python install --no-cache-dir .

FROM ${BASE}
# Only C++ kernels need a compiler; --build-arg COMPILER= leaves it out.
ARG COMPILER=g++
RUN [ -z "$COMPILER" ] || command -v "$COMPILER" || { apt-get update \
    && apt-get install -y --no-install-recommends "$COMPILER" && rm -rf /var/lib/apt/lists/*; }
COPY --from=build /opt/hcclsim /opt/hcclsim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home hcclsim \
    && install -d -o hcclsim -g hcclsim -m 700 /secret
ENV PATH=/opt/hcclsim/bin:$PATH
USER 1000
WORKDIR /job
ENTRYPOINT ["hcclsim"]
CMD ["--help"]
