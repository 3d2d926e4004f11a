$schema: https://json-schema.org/draft/2020-12/schema
title: Order
type: object
properties:
  quantity:
    type: integer
    minimum: 1
    x-replyform: {aliases: [qty], missing: Use 1 for a single item, declared: true}
  note:
    type: [string, "null"]
    x-replyform: {null_if_absent: true}
  day:
    type: string
    format: date
    x-replyform: {declared: true}
  states:
    type: array
    items:
      oneOf:
        - {type: string, const: Shipped, x-replyform: {label_aliases: [Dispatched]}}
        - {type: string, const: Unknown, x-replyform: {other: true}}
  evidence:
    type: string
    x-replyform: {quote: true}
  sizes:
    type: array
    items: {type: integer, x-replyform: {fallible: true}}
  damage:
    $ref: parts.yaml#/$defs/Damage
required: [quantity, day, states, evidence, sizes, damage]
