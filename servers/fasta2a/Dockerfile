ARG PYTHON_IMAGE=python:3.12-slim
FROM ${PYTHON_IMAGE}
RUN pip install --no-cache-dir uv==0.13.15
WORKDIR /app
COPY requirements.txt .
RUN uv pip install --system --no-cache --compile-bytecode --require-hashes -r requirements.txt
COPY . .
USER 65534
CMD ["python", "server.py"]
