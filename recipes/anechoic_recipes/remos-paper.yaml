description: >
  Tables 2 and 3 of the REMOS paper, on AN4's connected digits in three measured rooms. Every
  system has static log-mel features and one Gaussian a state.
data:
  corpus: an4
  folds: 4
  words: [zero, oh, one, two, three, four, five, six, seven, eight, nine]
  same: {oh: zero}
conditions:
  meeting:
    train: {name: convolve, responses: {name: air, room: meeting, positions: [1, 3, 5]}}
    test: {name: convolve, responses: {name: air, room: meeting, positions: [2, 4]}}
  office:
    train: {name: convolve, responses: {name: air, room: office, positions: [1, 3]}}
    test: {name: convolve, responses: {name: air, room: office, positions: [2]}}
  lecture:
    train: {name: convolve, responses: {name: air, room: lecture, positions: [1, 3, 5]}}
    test: {name: convolve, responses: {name: air, room: lecture, positions: [2, 4]}}
systems:
  clean-hmm: {model: hmm}
  reverberant-hmm: {model: {name: hmm, speech: reverberant}}
  remos-{solver}:
    model: remos
    grid: {model.solver: [april-1, april-2, april-5, april-7, april-h, exact]}
base: reverberant-hmm
solver_problems: 0
