type: llm
input:
  message: {pointer: /payload/message}
instructions: Choose the queue that should answer this customer's email.
output:
  schema: queue.yaml
