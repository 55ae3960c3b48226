description: Rebuilds the bundled word models of REMOS, for the digits, from all of AN4.
data:
  corpus: an4
  test_folds: []
  words: [zero, oh, one, two, three, four, five, six, seven, eight, nine]
conditions:
  clean: {}
systems:
  remos: {model: {name: remos, room: blind}}
  remos-plus: {model: {name: remos-plus, room: blind}}
metrics: []
