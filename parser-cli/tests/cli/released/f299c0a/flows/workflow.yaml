version: 1
defaults: {model: shared}
models:
  shared: {provider: openai-chat, name: shared-model, base_url: "http://127.0.0.1:0/v1", mode: prompt}
