description: >
  IPOPT against APRIL inside REMOS, on synthetic digits in a simulated room. IPOPT is so slow that
  only three utterances are decoded, with a narrow beam: compare the speeds and the solvers' table,
  and raise data.limit before you compare word errors.
data:
  corpus: {name: synthetic, speakers: 9, per_speaker: 10}
  folds: 3
  test_folds: [0]
  limit: 3
conditions:
  office:
    train: {name: convolve, responses: {name: simulated, t60: 0.5, positions: [1, 2, 3]}}
    test: {name: convolve, responses: {name: simulated, t60: 0.5, positions: [4, 5]}}
systems:
  remos-{solver}:
    model: {name: remos, beam: 60}
    grid: {model.solver: [april-5, exact, ipopt]}
solver_problems: 500
