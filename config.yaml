# dotlab's settings, with the values of the two papers:
#   Im, Zhong & Halberda (2016): the tasks groups, number and number-feedback
#   Raidvee, Lember & Allik (2017): the task proportion
# A lab's own config.yaml need hold only what it changes. A name ends in its unit.

monitor:
  screen: 0                    # which screen, counted from 0
  resolution_px: [1024, 768]   # the monitor's own pixels, whatever the system's scaling
  width_cm: 38.4               # of the lit picture; `check` verifies it with a ruler
  refresh_hz: 140              # as the system's display settings give it; durations become frames at this rate
  # Readings of each gun alone, in cd/m², from level 0 to 255: the name of a table with the columns
  # level, red, green and blue, or those four lists written here. Without them, sRGB is assumed.
  photometer: null
  assumed_white_cd_m2: 120     # used only without readings
  photodiode:
    corner: null               # top-left, top-right, bottom-left or bottom-right turns the patch on
    size_px: 40
  triggers:                    # event codes for an EEG amplifier, one byte each
    port: null                 # a serial port, such as COM3 or /dev/ttyUSB0, turns them on
    baud: 115200
    pulse_ms: 10               # a 0 follows each code after at least this long
    codes: {ready: null, stimulus: 1, mask: 2, response: 3, answer: 4}    # 1 to 255; null sends nothing

# How the stimuli look. A colour is a name such as blue, "#0000ff" in quotes, [red, green, blue] from
# 0 to 255, or a luminance: {gun: red, cd_m2: 23.5}, where gun is red, green, blue or grey.
appearance:
  dots:
    distance_cm: 50            # from the eyes to the screen
    surround: [128, 128, 128]
    field: [128, 128, 128]
    elements:
      dot: blue
      ring: blue               # the mask
    text: black                # also the ready signal and the number line
    feedback: white
  proportion:
    distance_cm: 170
    surround: {gun: grey, cd_m2: 64}
    field: {gun: grey, cd_m2: 54}
    elements:
      disc_a: {gun: red, cd_m2: 23.5}
      disc_b: {gun: green, cd_m2: 23.5}
      line_a: {gun: grey, cd_m2: 0.3}
      line_b: {gun: grey, cd_m2: 0.3}
    text: black
    feedback: white

# Stimulus sets. `like` starts a set from another one.
stimuli:
  dots:                        # Exp. 1 and 2
    kind: dots
    seed: 1
    arrays: 180
    practice: 10
    numbers: [5, 35]           # spread evenly over this range; or a list, [8, 16, 32] or {exactly: [8, 16]}
    dot_deg: 0.96              # a diameter, or [smallest, largest] to draw one for each array
    gap_deg: 0.04              # the least space between the edges of two dots
    field: {shape: rectangle, width_deg: 20, height_deg: 16}    # rectangle or ellipse
    spread: 1                  # the share of the field's width and height in use, or a range
    clump_deg: null            # a diameter: gather the dots of each array in a random number of clumps
    positions: null            # a table of array, x_deg, y_deg: show these arrays in place of random ones
    masks: {count: 20, rings: 120, line_deg: 0.1}
    colors: []                 # such as [red, green]: equal shares of each array's dots take them
    color_by: random           # or region
    lines:
      total: 0                 # in every array; those that join no dots lie free
      joined: [0]              # numbers of joined pairs, dealt evenly over the arrays
      length_deg: [1, 2.5]     # that shows between two dots
      width_deg: 0.1
    control:                   # the features are the columns of a set's features.csv
      hold: {}                 # feature: [lowest, highest]
      uncorrelated: []         # features that must correlate with number below 0.1
      span: {}                 # feature: the least ratio of largest to smallest, at every number
      apart: []                # [feature, feature] pairs that must correlate below 0.2, at every number
      unexplained: {}          # feature: {sd: least SD of its log, by: [features that must leave it]}
      candidates: 150          # arrays drawn for each number to choose from; up to 8 times more if need be
  dots-feedback:               # Exp. 3
    like: dots
    seed: 2
    arrays: 198
    positions: null
  dots-controlled:             # clustering varies apart from number and from hull area
    like: dots
    seed: 5
    arrays: 182
    numbers: [10, 35]
    spread: [0.6, 1]
    clump_deg: 3.2
    positions: null
    control:
      hold: {clustering_index: [1.8, 6]}
      uncorrelated: [clustering_index]
      span: {clustering_index: 2}
      apart: [[clustering_index, hull_area_deg2]]
  dots-unconfounded:           # among arrays of equal number, clustering varies apart from every rival cue
    like: dots
    seed: 8
    positions: null
    control:
      unexplained:
        clustering_index:
          sd: 0.15
          by: [hull_area_deg2, alpha_area_deg2, rms_radius_deg, nearest_neighbour_deg, occupancy_deg2@0.75,
               occupancy_deg2@1, occupancy_deg2@1.5, occupancy_deg2@2, occupancy_deg2@3]
      candidates: 400
  dots-unconfounded-feedback: {like: dots-unconfounded, seed: 9, arrays: 198}
  color:
    kind: proportion
    seed: 3
    attribute: color
    levels:                    # total: how many of them are A (red, or tilted left)
      9: [1, 2, 3, 4, 5, 6, 7, 8]
      13: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
      33: [13, 14, 15, 16, 17, 18, 19, 20]
      65: [23, 26, 32, 33, 39, 42]
    repeats: 100               # displays at each level
    practice: 10               # for each total
    field: {shape: ellipse, width_deg: 8.86, height_deg: 8.70}
    spacing_arcmin: 22         # the least distance between centres
    disc_arcmin: [11, 22]      # diameters
    equal_area: false          # true gives the two colours the same total area
    line_arcmin: [2, 19]       # width and length
    tilt_deg: 20
  orientation:
    like: color
    seed: 4
    attribute: orientation
  color-wide:                  # for adaptive placement: the larger totals have easier levels too
    like: color
    seed: 19
    repeats: 30
    levels:
      33: [4, 8, 11, 13, 15, 16, 17, 18, 20, 22, 25, 29]
      65: [8, 16, 21, 25, 28, 31, 34, 37, 40, 44, 49, 57]
  orientation-wide: {like: color-wide, seed: 18, attribute: orientation}
  pairs-ratios:                # pairs of arrays, for the task comparison
    kind: pairs
    design: ratios             # ratios, dewind or standard
    seed: 11
    repeats: 8                 # of each kind of pair, both ways round
    practice: 8
    numbers: [5, 24]
    ratios: ["1:2", "3:4", "5:6", "7:8"]
    areas: [congruent, incongruent, matched]    # the array with more has more total area, less, or the same
    dot_deg: [0.45, 0.65]
    size_jitter: 0.2           # the share by which diameters vary within an array
    gap_deg: 0.1
    field: {shape: ellipse, width_deg: 12, height_deg: 12}
    positions: null            # a table with the arrays NAME_a and NAME_b of each pair
    masks: {count: 10, rings: 120, line_deg: 0.1}
  pairs-wide:                  # for adaptive placement: from ratios that a child finds easy to those that tax an expert
    like: pairs-ratios
    seed: 16
    repeats: 5
    ratios: ["1:3", "2:5", "1:2", "3:5", "2:3", "3:4", "4:5", "5:6", "7:8", "10:11"]
  pairs-dewind:                # number, size and spacing vary independently, each over a four-fold range
    like: pairs-ratios
    design: dewind
    seed: 12
    repeats: 1
    numbers: [8, 32]
    dot_deg: 0.7               # the largest; the smallest is half of it
    size_jitter: 0
    positions: null
  pairs-standard:              # a fixed standard against probes, for a point of equality
    like: pairs-ratios
    design: standard
    seed: 13
    repeats: 10
    standard: 16
    numbers: [10, 12, 14, 16, 18, 21, 26]       # of the probes
    dot_deg: 0.5
    size_jitter: 0
    positions: null
  pairs-connectedness:
    like: pairs-standard
    seed: 14
    repeats: 6
    standard: 12
    numbers: [9, 15]
    lines: {total: 4}
    grouped: probe             # or standard: the array that a grouping applies to
    groupings: {joined-0: {joined: 0}, joined-1: {joined: 1}, joined-2: {joined: 2}}
  pairs-clustering:            # matched on hull and spacing; the probe's index is at least 1.25 or at most 0.8 times
    like: pairs-standard
    seed: 15
    repeats: 8
    standard: 20
    numbers: [14, 16, 18, 20, 22, 25, 28]
    groupings: {clustered: {clustering: 1.25}, dispersed: {clustering: 0.8}}

tasks:
  groups:
    kind: estimation
    asks: groups
    stimuli: dots
    ready_ms: 500              # or [shortest, longest], to jitter it
    durations_ms: [50, 140, 230, 320]
    mask_ms: 320
    feedback_ms: 0
    response: line             # or typed: a whole number, then Enter
    line: [1, 40]
    # Any task can have the settings from here to `population`, and mask_ms and feedback_ms.
    break_every: 60            # trials
    offset_deg: [0, 0]         # of the field from the cross: right, up
    appearance: {}             # this task's changes to the appearance above
    practice: {}               # changes for the practice trials alone, such as {feedback_ms: 1000}
    factors: {}                # name: {level: {changes to this task}, ...}
    blocked: []                # factors that are run in blocks; the others are interleaved
    each_array: one-level      # or every-level
    population: {}             # how simulated observers differ: sd, sd_within, levels, slopes
    instructions: |
      A field of dots will flash up briefly.

      How many groups did the dots form? Go by your overall impression, and do not count.
      Group them in whatever way feels natural: no answer is wrong, and a dot on its own is a group too.

      Click anywhere on the number line to answer. If you are unsure, guess.
    question: How many groups?
    observer:                  # who answers in `simulate`, `--robot`, `demo` and `plan`
      window_deg: 4
      noise: 0.15              # SD of the log response
      # Also a rival `model`, a `gain`, and changes with duration or between people: see docs/groups.md.
  number:
    like: groups
    asks: number
    durations_ms: [320]
    instructions: |
      A field of dots will flash up briefly.

      How many dots were there? Go by your overall impression, and do not count.

      Click anywhere on the number line to answer. If you are unsure, guess.
    question: How many dots?
    observer:                  # estimates alpha × number^beta, with the SD cv × that
      alpha: 1.5
      beta: 0.8
      cv: 0.18
      effect: -0.2             # the power of the clustering index
      cues: {}                 # powers of its rivals, such as {hull_area_deg2: 0.2} or {occupancy_deg2: 1}
      occupancy_radius_deg: 1.5
      lapse: 0                 # the share of clicks that land anywhere
      lognormal: false
  number-feedback:
    like: number
    stimuli: dots-feedback
    feedback_ms: 1000
    break_every: 66
    instructions: |
      A field of dots will flash up briefly.

      How many dots were there? Go by your overall impression, and do not count.

      Click anywhere on the number line to answer. If you are unsure, guess.
      A tall bar will then mark the true number.
    observer: {alpha: 1.2, beta: 0.9, cv: 0.15, effect: -0.08}
  proportion:
    kind: proportion
    stimuli: {color: color, orientation: orientation}    # the set for each attribute; null leaves one out
    totals: [9, 13, 33, 65]
    mix_totals: false          # true shows all the totals in one session
    ready_ms: 500
    duration_ms: 200
    respond_ms: 3000           # counted from the end of the display
    keys: [f, j]               # for A and B
    swap_keys: true            # half of the participants have them the other way round, unless the answers are left and right
    verdicts: {right: Correct, wrong: Wrong}    # the feedback, with feedback_ms
    break_every: 100
    adaptive: false            # true, or settings such as {trials: 100, precision: 0.35}: see docs/adaptive.md
    instructions:
      color: |
        Red and green discs will flash up briefly. Which were there more of?

        Press {a_key} for red and {b_key} for green.

        Answer every time, within a few seconds. If you are unsure, guess.
      orientation: |
        Tilted lines will flash up briefly. Which were there more of?

        Press {a_key} for lines that lean left \ and {b_key} for lines that lean right /

        Answer every time, within a few seconds. If you are unsure, guess.
    observer:
      model: binomial          # or gaussian, weber, sample, constant_noise
      values: {}               # the model's parameters, such as {w: 0.2} or {k: 3}; otherwise as accurate as `betas`
      bias: 0                  # the shift of the criterion towards A, in SDs
      lapse: 0.02
      lapse_to_a: 0.5          # the share of lapses that go to A
      betas:                   # total: [A, B], from the pooled rows of the paper's Table 1
        color: {9: [0.858, 0.787], 13: [0.763, 0.668], 33: [0.583, 0.504], 65: [0.381, 0.342]}
        orientation: {9: [0.532, 0.485], 13: [0.454, 0.415], 33: [0.296, 0.261], 65: [0.193, 0.160]}
  comparison:
    kind: comparison
    stimuli: pairs-ratios
    arrangement: side-by-side  # or sequential
    separation_deg: 15         # between the centres of the two fields, side by side
    ready_ms: 500
    duration_ms: 200
    gap_ms: 600                # between the two arrays, in sequence
    respond_ms: 3000           # counted from the end of the display
    keys: [f, j]               # for left and right, or first and second
    break_every: 64
    adaptive: false            # true, or settings such as {trials: 100, precision: 0.35}: see docs/adaptive.md
    instructions:
      side-by-side: |
        Two fields of dots will flash up briefly, one on each side of the cross. Keep your eyes on the cross.

        Which had more dots? Press {a_key} for the left and {b_key} for the right.

        Only the number of dots matters. Do not count. If you are unsure, guess.
      sequential: |
        Two fields of dots will flash up briefly, one after the other.

        Which had more dots? Press {a_key} for the first and {b_key} for the second.

        Only the number of dots matters. Do not count. If you are unsure, guess.
    observer:
      model: weber             # or cues, with weights for number, size and spacing; area alone is number = size
      w: 0.18
      bias: 0
      lapse: 0.02
      joined_loss: 0.8         # how many dots fewer each joined pair looks
      clustering_effect: 0     # the exponent of the clustering index in the number that it sees

participants:
  fields:                      # asked once, into data/participants.csv: number, text or a list of choices; null removes one
    age: number
    sex: [female, male, other] # with `other`, any word is taken
    handedness: [right, left, both, other]
    vision: [normal, corrected, other]
    group: text
  consent: []                  # pages shown before a participant's first session; a refusal ends it
  consent_question: |-
    Do you agree to take part?

    Press Y for yes, or N for no.
  simulated: {}                # the fields of simulated people, such as {group: [control, patient], age: [20, 70]}

# A participant's tasks, such as [groups, number], or
# {tasks: [groups, number], order: counterbalanced, visits: [pre, post]}
protocol: []

session:
  max_repeats: 2               # how often a badly timed trial is shown again
  pause_after: 5               # badly timed or unanswered trials in a row that call the experimenter
  font: DejaVu Sans            # characters that it lacks come from another installed font
  direction: ltr               # ltr, rtl or arabic
  texts:
    proceed: Press the space bar to go on.
    practice: First come a few practice trials.
    main: That was the practice. The real trials start now.
    rest: "{done} of {total} trials are done. Rest for as long as you like."
    closing: That was the last trial. Thank you!
    stop: |
      Stop the session? Every finished trial is saved.

      Press Y or Enter to stop, or the space bar to go on.
    mistimed: |
      Please call the experimenter.

      Several trials in a row were badly timed. Close other programs, then press Enter to go on or Escape to stop.
    unanswered: |
      Please call the experimenter.

      Several trials in a row had no answer. Press Enter to go on or Escape to stop.
    paused: |
      Paused, because another window has the keyboard.

      Click here, then press the space bar to go on.

analysis:
  seed: 0
  window_deg: 4                # for the clustering index
  occupancy_radius_deg: 1      # for the occupancy column of feature tables
  occupancy_search_deg: [0.2, 2]
  bin_width: 1                 # of the paper's clustering-index bins
  bin_step: 0.2
  bootstraps: 1000
  permutations: 5000
  recovery_runs: 200           # simulations of each model beside a model comparison
  folds: 5                     # for held-out arrays
  compare: []                  # columns of participants.csv or of a bare table, such as [group, age]
  same_person: []              # IDs, or "*", that are one person although separate files or computers hold them
  pool_despite: []             # settings whose differences should not split sessions into conditions
  exclude:
    participants: []           # IDs, in quotes
    sessions: []               # folder names
    min_trials: 1              # usable trials that a participant needs in a task
    guessing: true             # leave out someone whose answers surely do not follow the stimulus while others' do
    min_rt_s: 0                # faster answers are left out
    slip_factor: 3             # a number estimate is a slip if it is this many times off both the number and the
                               # participant's own trend, and beyond their spread;
                               # so are counts of groups this many times the number of dots

# A preset is a bundle of changes to the settings above, chosen with --preset.
presets:
  controlled:                  # tests clustering apart from number
    tasks:
      number: {stimuli: dots-controlled}
  five-models:                 # the design from `plan proportion --search` that best tells the five choice models apart
    stimuli:
      color-five:
        like: color
        seed: 16
        levels: {1: [0, 1], 3: [1, 2], 9: null, 13: [6, 7], 21: [9, 12], 33: [12, 21], 65: [29, 36]}
        practice: 2
      orientation-five: {like: color-five, seed: 17, attribute: orientation}
    tasks:
      proportion:
        stimuli: {color: color-five, orientation: orientation-five}
        totals: [1, 3, 13, 21, 33, 65]
        mix_totals: true
        observer:              # one pair of βs for all totals
          betas:
            color: {13: null, 33: null, 65: null}
            orientation: {13: null, 33: null, 65: null}
  separating:                  # four pairs of small totals, which tell fewer models apart
    stimuli:
      color-small:
        like: color
        seed: 6
        levels: {1: [0, 1], 3: [1, 2], 7: [2, 5], 10: [3, 7], 9: null, 13: null, 33: null, 65: null}
        practice: 3
      orientation-small: {like: color-small, seed: 7, attribute: orientation}
    tasks:
      proportion:
        stimuli: {color: color-small, orientation: orientation-small}
        totals: [1, 3, 7, 10]
        mix_totals: true
  unconfounded:                # tests clustering apart from hull, spacing and occupancy
    tasks:
      number: {stimuli: dots-unconfounded}
      number-feedback: {stimuli: dots-unconfounded-feedback}
  dewind:
    tasks:
      comparison: {stimuli: pairs-dewind, observer: {model: cues, number: 2.8, size: 0.3, spacing: 0.5}}
  standard:
    tasks:
      comparison: {stimuli: pairs-standard}
  connectedness:
    tasks:
      comparison: {stimuli: pairs-connectedness}
  clustering:
    tasks:
      comparison: {stimuli: pairs-clustering, observer: {clustering_effect: -0.2}}
  adaptive:                    # short sessions, in which each display is chosen from the answers so far
    tasks:
      comparison: {stimuli: pairs-wide, adaptive: {trials: 100}}
      proportion: {stimuli: {color: color-wide, orientation: orientation-wide}, adaptive: {trials: 200}}
