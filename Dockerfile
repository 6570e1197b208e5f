FROM python:3.11-slim

# Hugging Face Spaces run as user 1000, and expect port 7860.
RUN useradd --create-home --uid 1000 evaldial && install -d -o evaldial /data

WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY metrics metrics
COPY dashboard dashboard
COPY sample_data sample_data
RUN pip install --no-cache-dir --constraint constraints.txt ".[s3]"

USER 1000
ENV EVALDIAL_HOST=0.0.0.0 EVALDIAL_PORT=7860 EVALDIAL_STORE=/data/shares EVALDIAL_KEEP_FOLDER=/data/uploads
VOLUME /data
EXPOSE 7860
HEALTHCHECK --start-period=20s CMD ["python", "-m", "evaldial_app.hosting.health"]
CMD ["evaldial", "serve", "--no-browser"]
