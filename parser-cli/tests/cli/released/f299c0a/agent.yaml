agent:
  role: Clerk
  parser:
    name: Booking
    fields:
      - {name: seats, type: int}
