type: llm
model: shared
when: {pointer: /steps/classify/result/queue, equals: billing}
input:
  mail: {pointer: /payload/mail}
instructions: Find the invoice reference.
output: {schema: reference.schema.json, assessed: true}
store:
  reference: {path: value.reference}
