version: 1
steps: [classify, extract, escalate, acknowledge]
variables: [reference, letter]
defaults: {model: local}
models:
  local:
    provider: openai-chat
    name: local-model
    base_url: "http://127.0.0.1:0/v1"
    json_schema: true
    mode: native
    dialect: openai
    max_tokens: 100
    temperature: 0.5
    max_retries: 0
    timeout: 60
    deadline: 120
