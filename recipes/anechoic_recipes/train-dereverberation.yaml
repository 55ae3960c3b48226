description: >
  Rebuilds the bundled decay estimator and dereverberation mask, from LibriSpeech's training
  speakers in simulated rooms.
seed: 0
data:
  corpus: librispeech
  folds: 4
  test_folds: []
  held_out: [0]
conditions:
  clean: {}
systems:
  decay: {enhancer: late-suppression}
  mask: {enhancer: dereverb}
metrics: []
