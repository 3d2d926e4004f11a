name: Review
description: A product review.
fields:
  - {name: evidence, type: quote, description: The words that show the tone}
  - name: complaints
    type: array
    items: {type: str}
    description: What the reviewer disliked
    default_value_prompt: Use an empty list
  - {name: stars, type: int, required: false}
  - {name: price, type: float}
  - {name: verified, type: bool}
  - {name: size, type: enum, values: [small, 2, true]}
  - name: tone
    type: literal
    values:
      - {value: Warm, description: Would buy again}
      - {value: Hostile, description: Warns others away, examples: [Avoid this seller]}
  - name: author
    type: object
    fields:
      - {name: handle, type: str}
  - {name: votes, type: array, items: int}
  - name: photos
    type: array
    items:
      - {name: photo, type: object, fields: [{name: caption, type: str}]}
