# Serving, without TensorFlow:  docker build -f Containerfile -t breakbone:0.1.0 .
# Training, with it:            docker build -f Containerfile -t breakbone-train:0.1.0 --build-arg LOCK=train .

FROM docker.io/library/python:3.14-slim-trixie AS build
ARG LOCK=serve
# Bytecode is compiled now: on a read-only root, each start would otherwise compile it again.
ENV PATH=/opt/uv/bin:$PATH VIRTUAL_ENV=/opt/breakbone UV_LINK_MODE=copy UV_COMPILE_BYTECODE=1
WORKDIR /src
RUN python -m pip install --quiet --no-cache-dir --target /opt/uv uv==0.14.1 && uv venv --quiet $VIRTUAL_ENV
COPY requirements requirements
RUN uv pip install --quiet --requirements requirements/$LOCK.txt
COPY pyproject.toml README.md LICENSE ./
COPY cli cli
COPY shared shared
COPY services services
RUN uv pip install --quiet --no-deps .

FROM docker.io/library/python:3.14-slim-trixie
COPY --from=build /opt/breakbone /opt/breakbone
# /tmp is the only folder that needs to be writable.
ENV PATH=/opt/breakbone/bin:$PATH HOME=/tmp BENTOML_HOME=/tmp/bentoml
USER 65532:65532
EXPOSE 3000 3001
ENTRYPOINT ["breakbone"]
CMD ["serve", "--host=0.0.0.0"]
