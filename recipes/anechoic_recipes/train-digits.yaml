description: >
  Rebuilds the bundled digit model from all of AN4, and from synthetic voices that add the accents
  which AN4 lacks. It needs the extras train, piper and demo.
data:
  corpus: an4
  test_folds: []
  words: [zero, oh, one, two, three, four, five, six, seven, eight, nine]
conditions:
  clean: {}
systems:
  digits:
    model:
      name: tdnn
      steps: 8000
      extra_speech:
        - name: piper
          voices: {en_US-john-medium: 260, en_US-ljspeech-medium: 140, en_GB-cori-high: 70}
          pronunciations:
            zero: [zˈiəɹoʊ, zˈiːɹoʊ, zˈɪɹoʊ, zˈiəɹəʊ, sˈiːɹoʊ, sˈɪɹoʊ, zˈɛɹoʊ, sˈeɪɹoʊ, zˈiːɾoʊ, zˈiːɹɔː]
            oh: [ˈoʊ]
            one: [wˈʌn, wˈʌn, wˈɑːn, wˈɔn, vˈʌn, wˈæn]
            two: [tˈuː, tˈuː, tˈuː, tˈʊ]
            three: [θɹˈiː, θɹˈiː, sɹˈiː, tɹˈiː, fɹˈiː, θɾˈiː]
            four: [fˈɔːɹ, fˈoːɹ, fˈɔː, fˈɔː, fˈɔːə, fˈoʊə]
            five: [fˈaɪv, fˈaɪv, fˈaɪf, fˈɑːɪv]
            six: [sˈɪks, sˈɪks, sˈiːks, zˈɪks]
            seven: [sˈɛvən, sˈɛvən, sˈɛvn, sˈɛvɛn, sˈɛwən, zˈɛvən]
            eight: [ˈeɪt, ˈeɪt, ˈeɪt, ˈeɪts, ˈɛɪt]
            nine: [nˈaɪn]
        - name: synthetic
          speakers: 30
          per_speaker: 4
          languages: [en-us, en, en-gb-scotland, en-029, en-gb-x-gbclan, en-gb-x-rp]
metrics: []
