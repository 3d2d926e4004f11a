name: Weak
fields:
  - {name: verdict, type: bool, description: Whether the claim holds}
  - {name: confidence, type: float, description: How sure you are}
  - {name: risk, type: str, description: "One of low, medium, high"}
  - {name: tags, type: array, items: str, description: Topics}
  - {name: unit, type: enum, values: [mW, MW]}
  - {name: evidence, type: quote, description: The passage}
