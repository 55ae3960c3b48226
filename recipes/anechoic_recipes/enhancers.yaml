description: >
  Every enhancer on the coloration benchmark, in long reverberation, and before a recogniser that
  was trained on clean digits. The speech is LibriSpeech's, but AN4's where a condition's name
  starts with an4 or digits. auto and the dereverberators are bundled; the rest are trained.
data:
  corpus: librispeech
  folds: 4
  test_folds: [0]
  clip: 10
conditions:
  clean: {}
  booth:
    test: &booth {name: convolve, responses: {name: air, room: booth}}
  meeting:
    test: &meeting {name: convolve, responses: {name: air, room: meeting}}
  office:
    test: &office {name: convolve, responses: {name: air, room: office}}
  device:
    test: &device {name: convolve, responses: devices}
  noisy:
    test: &noisy [*device, {name: noise, snr: 30}]
  telephone:
    test: &telephone [band-limit, {name: noise, snr: 50}]

  # Long reverberation is judged at the test positions of the digit benchmark.
  office-2m:
    test: &office-2m {name: convolve, responses: {name: air, room: office, positions: [2]}}
  lecture:
    test: &lecture {name: convolve, responses: {name: air, room: lecture, positions: [2, 4]}}

  an4-clean: {data: &an4 {corpus: an4}}
  an4-booth: {data: *an4, test: *booth}
  an4-meeting: {data: *an4, test: *meeting}
  an4-office: {data: *an4, test: *office}
  an4-device: {data: *an4, test: *device}
  an4-noisy: {data: *an4, test: *noisy}
  an4-telephone: {data: *an4, test: *telephone}
  an4-lecture: {data: *an4, test: *lecture}

  digits-clean:
    data: &digits
      corpus: an4
      test_folds: [0, 1, 2, 3]
      clip: null
      words: [zero, oh, one, two, three, four, five, six, seven, eight, nine]
      same: {oh: zero}
    metrics: wer
  digits-meeting:
    data: *digits
    test: {name: convolve, responses: {name: air, room: meeting, positions: [2, 4]}}
    metrics: wer
  digits-office: {data: *digits, test: *office-2m, metrics: wer}
  digits-lecture: {data: *digits, test: *lecture, metrics: wer}
systems:
  none: {enhancer: none, model: &mfcc {name: hmm, features: mfcc, gaussians: 4}}
  auto: {enhancer: auto, enhancer_from: bundled, model: *mfcc}
  spectral-average: {enhancer: spectral-average, model: *mfcc}
  mean-log: {enhancer: mean-log, model: *mfcc}
  pof: {enhancer: pof, model: *mfcc}
  pof-refined: {enhancer: pof-refined}
  pof-refined-bundled: {enhancer: pof-refined, enhancer_from: bundled, model: *mfcc}
  wpe: {enhancer: wpe, model: *mfcc}
  late-suppression: {enhancer: late-suppression, enhancer_from: bundled, model: *mfcc}
  dereverb: {enhancer: dereverb, enhancer_from: bundled, model: *mfcc}
  oracle: {enhancer: oracle, model: *mfcc}

  # Other ways to combine the parts of dereverb.
  wpe+late-suppression:
    enhancer: {name: chain, steps: [wpe, late-suppression]}
    enhancer_from: bundled
    conditions: &long [office-2m, lecture]
  mask: {enhancer: {name: dereverb, taps: 0}, enhancer_from: bundled, conditions: *long}
metrics: [filter_error, cd, llr, fwsegsnr, srmr, pesq, stoi]
