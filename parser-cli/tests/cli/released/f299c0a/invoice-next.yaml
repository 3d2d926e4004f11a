name: Invoice
fields:
  - {name: vendor, type: str, description: Who sent it}
  - {name: total, type: str, description: Amount due in cents}
  - {name: currency, type: enum, values: [USD, EUR]}
  - {name: note, type: str, required: false}
