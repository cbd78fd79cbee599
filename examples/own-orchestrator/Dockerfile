ARG PYTHON_IMAGE=python:3.12-slim
FROM ${PYTHON_IMAGE}
RUN pip install --no-cache-dir "a2a-sdk[http-server]==1.4.1" uvicorn
COPY orchestrator.py /app/
USER 65534
CMD ["python", "/app/orchestrator.py"]
