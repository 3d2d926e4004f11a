version: 1
steps: [classify, extract, acknowledge]
variables: [reference]
defaults: {model: local}
models:
  local:
    provider: openai-chat
    name: smollm2
    base_url: "http://127.0.0.1:8080/v1"
    json_schema: true
    temperature: 0
    max_tokens: 100
