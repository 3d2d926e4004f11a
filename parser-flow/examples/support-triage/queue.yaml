name: Routing
description: Where a customer's email goes.
fields:
  - name: evidence
    type: str
    description: What the customer wants, in a few words.
  - name: queue
    type: literal
    description: The team that should answer.
    values:
      - {value: billing, description: "An invoice, a charge, a payment or a refund."}
      - {value: technical, description: "An error, a crash or something that does not work."}
      - {value: sales, description: "Buying more, a demo or a new plan."}
