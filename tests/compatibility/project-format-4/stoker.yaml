stacks:
  base: {template: main.yaml, parameters: {word: second}, protect: [held]}
  app:
    template: main.yaml
    parameters_from:
      word: {stack: base, output: word}
      key: {env: APP_KEY}
