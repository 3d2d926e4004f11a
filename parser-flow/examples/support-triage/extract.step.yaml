type: llm
when: {pointer: /steps/classify/result/queue, equals: billing}
input:
  message: {pointer: /payload/message}
instructions: Extract the invoice reference stated in the email. Use null if absent.
output:
  schema: invoice.schema.json
store:
  reference: {path: invoice_reference}
