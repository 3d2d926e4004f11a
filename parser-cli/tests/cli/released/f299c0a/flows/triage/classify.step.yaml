type: llm
input:
  mail: {pointer: /payload/mail}
instructions: Choose the queue.
max_iterations: 2
output:
  schema:
    name: Routing
    fields:
      - {name: queue, type: enum, values: [billing, technical]}
