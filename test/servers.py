"""Small HTTP servers on this machine, which stand in for a hosted model and for vLLM."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def json_server(answer):
    """Yields the URL of a server. `answer` turns a path and a body into a status and a reply."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
            status, reply = answer(self.path.removeprefix("/v1/"), body)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


class PeftServer:
    """Answers the requests that vLLM is sent, by applying the adapters' files with peft."""

    def __init__(self, name):
        import transformers

        self._load = lambda: transformers.AutoModelForCausalLM.from_pretrained(name)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._models = {name: self._load()}

    def __call__(self, path, body):
        import peft

        if path == "models":
            return 200, {"data": [{"id": name} for name in self._models]}
        if path == "load_lora_adapter":
            model = peft.PeftModel.from_pretrained(self._load(), body["lora_path"])
            self._models[body["lora_name"]] = model
            return 200, "loaded"
        if path == "unload_lora_adapter":
            return (200, "unloaded") if self._models.pop(body["lora_name"], None) else (404, {})
        if body["model"] not in self._models:
            return 404, {}
        if len(body.get("logprob_token_ids", ())) > 128:
            return 400, {}
        prompts = [prompt for prompt in body["prompt"] for _ in range(body.get("n", 1))]
        answer = self._log_p if "logprobs" in body else self._text
        choices = [answer(self._models[body["model"]], prompt, body) for prompt in prompts]
        return 200, {"choices": [choice | {"index": at} for at, choice in enumerate(choices)]}

    def _log_p(self, model, prompt, body):
        import torch

        with torch.no_grad():
            log_p = model(torch.tensor([prompt]), logits_to_keep=1).logits[0, -1].log_softmax(0)
        top = {f"token_id:{token}": float(log_p[token]) for token in body["logprob_token_ids"]}
        return {"logprobs": {"top_logprobs": [top]}}

    def _text(self, model, prompt, body):
        import torch

        sampling = {"temperature": float(body["temperature"]), "top_k": body.get("top_k")}
        sampling = {"do_sample": True, **sampling} if body["temperature"] else {}
        ids = torch.tensor([prompt])
        written = model.generate(input_ids=ids, max_new_tokens=body["max_tokens"], **sampling)
        return {"text": self._tokenizer.decode(written[0, len(prompt) :], skip_special_tokens=True)}
