description: >
  Digits by synthetic voices in simulated rooms and microphones, so that it needs no data. The
  figures show how the methods differ, not how well they do on real speech.
seed: 0
data:
  corpus: {name: synthetic, speakers: 24, per_speaker: 8}
  folds: 2
  test_folds: [0]
conditions:
  clean: {}
  office:
    train: {name: convolve, responses: {name: simulated, t60: 0.5, positions: [1, 2, 3]}}
    test: {name: convolve, responses: {name: simulated, t60: 0.5, positions: [4, 5]}}
  hall:
    train: {name: convolve, responses: {name: simulated, t60: 0.9, distance: 3, positions: [1, 2, 3]}}
    test: {name: convolve, responses: {name: simulated, t60: 0.9, distance: 3, positions: [4, 5]}}
  microphone:
    test: {name: random-eq, depth: 6}
    data: {clip: 10}
    metrics: [fwsegsnr, filter_error]
systems:
  clean-hmm: {model: hmm}
  reverberant-hmm: {model: {name: hmm, speech: reverberant}}
  remos-april-5: {model: {name: remos, solver: april-5}}
  unprocessed: {}
  late-suppression:
    enhancer: late-suppression
    enhancer_from: bundled
    model: hmm
    conditions: [office, hall]
  learned-mask:
    enhancer: {name: dereverb, taps: 0}
    enhancer_from: bundled
    model: hmm
    conditions: [office, hall]
  spectral-average: {enhancer: spectral-average, conditions: microphone}
  pof: {enhancer: {name: pof, filters: 10}, conditions: microphone}
metrics: [wer, fwsegsnr]
