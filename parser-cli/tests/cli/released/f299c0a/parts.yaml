$defs:
  Damage:
    type: object
    properties:
      reason: {type: string}
      assessed: {type: boolean, x-replyform: {assessed: true}}
      value: {anyOf: [{type: integer}, {type: "null"}]}
    required: [reason, assessed, value]
