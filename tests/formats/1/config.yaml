# A study of simulated observers, cut down to a few trials.
stimuli:
  dots: {arrays: 4, practice: 1, numbers: [5, 8], masks: {count: 1, rings: 5}}
  orientation: {repeats: 2, practice: 1, levels: {9: [3, 6], 13: null, 33: null, 65: null}}
tasks:
  number: {durations_ms: [50], mask_ms: 50}
  proportion: {totals: [9], duration_ms: 50}
