description: >
  Every solver on the same few utterances, as many as slsqp decodes in half an hour of one core,
  and how often each misses the global optimum.
extends: remos-paper
data: {limit: 6}
systems:
  clean-hmm: null
  reverberant-hmm: null
  remos-{solver}:
    grid: {model.solver: [april-1, april-2, april-5, april-7, april-h, exact, slsqp]}
base: remos-exact
solver_problems: 20000
