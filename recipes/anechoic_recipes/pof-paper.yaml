description: >
  Table 1 and Figures 2 and 3 of Liang et al. (2014). The paper's table is of speech that was played
  by a laptop and re-recorded by a phone in a small room. No such recordings are public, so
  loudspeaker-in-booth stands in for them: a measured loudspeaker response followed by the AIR booth.
data:
  corpus: librispeech
  folds: 4
  test_folds: [0]
  clip: 10
conditions:
  loudspeaker-in-booth:
    test:
      - {name: convolve, responses: devices}
      - &booth {name: convolve, responses: {name: air, room: booth}}
  booth: {test: *booth, metrics: filter_error}
  meeting:
    test: {name: convolve, responses: {name: air, room: meeting}}
    metrics: filter_error
  office:
    test: {name: convolve, responses: {name: air, room: office}}
    metrics: filter_error
systems:
  input: {enhancer: none}
  baseline:
    enhancer:
      name: spectral-average
      <<: &papers-filter {phase: zero, max_gain: 60, spare_noise: false}
  pof: {enhancer: {name: pof, bin_weight: 1, <<: *papers-filter}}
  oracle: {enhancer: {name: oracle, <<: *papers-filter}}
metrics:
  - {name: cd, preset: pof_paper}
  - {name: llr, preset: pof_paper}
  - {name: fwsegsnr, preset: pof_paper}
  - srmr
  - filter_error
