type: llm
when: {pointer: /steps/classify/result/queue, equals: technical}
input: {}
instructions: Page the engineer.
