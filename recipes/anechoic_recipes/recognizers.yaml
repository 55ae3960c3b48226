description: >
  Spoken digits in measured rooms, in noise and at 8 kHz: the default recogniser, REMOS, the
  textbook recognisers and the peers. Whisper is slow, so it runs only with --system "whisper-*".
data:
  corpus: an4
  folds: 4
  words: [zero, oh, one, two, three, four, five, six, seven, eight, nine]
  same: {oh: zero}
conditions:
  clean: {}
  meeting:
    train: {name: convolve, responses: {name: air, room: meeting, positions: [1, 3, 5]}}
    test: {name: convolve, responses: {name: air, room: meeting, positions: [2, 4]}}
  office:
    train: {name: convolve, responses: {name: air, room: office, positions: [1, 3]}}
    test: {name: convolve, responses: {name: air, room: office, positions: [2]}}
  lecture:
    train: {name: convolve, responses: {name: air, room: lecture, positions: [1, 3, 5]}}
    test: {name: convolve, responses: {name: air, room: lecture, positions: [2, 4]}}
  noise-15db:
    test: {name: noise, snr: 15}
  8khz:
    test: {name: resample, rate: 8000}
systems:
  default: {model: tdnn}
  clean-mfcc:
    model: {name: hmm, features: mfcc, gaussians: 4}
  reverberant-mfcc:
    model: {name: hmm, features: mfcc, gaussians: 4, speech: reverberant}
    conditions: [meeting, office, lecture]
  remos-april-5: {model: remos, conditions: [meeting, office, lecture]}
  remos-plus: {model: remos-plus, conditions: [meeting, office, lecture]}
  remos-plus-t60: {model: {name: remos-plus, room: t60}, conditions: [meeting, office, lecture]}
  remos-plus-blind: {model: {name: remos-plus, room: blind}}
  pocketsphinx: {model: pocketsphinx}
  whisper-tiny: {model: {name: whisper, model: openai/whisper-tiny}, on_request: true}
  whisper-base: {model: {name: whisper, model: openai/whisper-base}, on_request: true}
base: pocketsphinx
