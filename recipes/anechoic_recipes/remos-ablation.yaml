description: What each step past the REMOS paper is worth, by taking it out of remos-plus.
extends: remos-paper
systems:
  clean-hmm: null
  reverberant-hmm: null
  remos-{solver}: null
  remos-plus:
    model: remos-plus
    vary:
      model.second_pass: [~]
      model.gaussians: [1]
      model.summed: [false]
      model.noise: [false]
      model.microphone: [false]
      model.solver: [exact]
base: remos-plus
