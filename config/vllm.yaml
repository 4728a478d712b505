# A 4B model on one GPU, served by vLLM. Untried: it has not run on a GPU. See docs/models.md.
format: 1
deployment: qwen3-4b
model: {name: Qwen/Qwen3-4B-Instruct-2507, backend: vllm, device: cuda}
vllm: {url: "http://127.0.0.1:8000/v1"}
