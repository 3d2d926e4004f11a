name: Ticket
fields:
  - {name: urgent, type: bool}
  - {name: orders, type: array, items: int}
