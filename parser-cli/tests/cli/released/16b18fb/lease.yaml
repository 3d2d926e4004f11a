name: Lease
fields:
  - {name: rent, type: int}
  - {name: bans, type: array, items: quote}
