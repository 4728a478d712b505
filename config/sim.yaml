# A starting point for your own config. docs/reference.md lists every key.
format: 1
deployment: sim
model: {name: HuggingFaceTB/SmolLM2-135M-Instruct, device: auto}
planning: {candidates: 4, temperature: 1.25}
learning: {enabled: true, wait: true}
arm: {profile: panda}
