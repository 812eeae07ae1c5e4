# The defaults of the filter, the predictor and the diagnostics node. Copy this file, change what
# you need, and pass it as params_file:=PATH. One section serves all three nodes in any namespace,
# which keeps the parameters that two of them share equal.
/**:
  ros__parameters:
    # Longest unbroken disagreement with the receiver, in seconds. After it, the receiver is
    # believed.
    max_repair_duration: 10.0

    # Longest prediction with no usable motion from the receiver, in seconds. After it, fixes are
    # rejected.
    max_blind_duration: 4.0

    # Plain limits, as autopilots have. Each is off at 0. A fix is rejected if it states a worse
    # horizontal accuracy in metres, or has a lower status: 1 asks for SBAS, and 2 for RTK.
    max_eph: 0.0
    min_status: 0.0

    # A fix is flagged if it takes a higher ground speed, or climb or descent, to reach. In m/s.
    max_speed: 0.0
    max_climb: 0.0

    # Also predict through fixes that the receiver marks STATUS_NO_FIX. This hides a short loss of
    # GNSS from failsafes.
    bridge_dropouts: false

    # Report everything and change nothing. Use it for a first flight.
    monitor_only: false

    # Folder of a model that `steam-cleaner train` wrote. Empty for the shipped model.
    model: ""

    # The frame id of the receiver to clean, where several share the input. Empty for all, or for
    # the choice that source:= makes.
    receiver: ""

    # The rest change only what /diagnostics says.

    # Seconds without a fix that are an error.
    silence_timeout: 2.5

    # Warn when fixes arrive more slowly than this, in Hz. 0 never warns.
    min_rate: 0.0

    # Warn when more than this share of recent fixes is repaired.
    max_repaired_share: 0.2

    # Seconds for which fixes may be degraded before that is an error.
    max_degraded_duration: 5.0

    # Warn when recent fixes take longer than this to cross the chain, in seconds.
    max_latency: 0.05

    # How far back rates, shares and warnings look, in seconds.
    recent_window: 10.0

    # Turn one off when the other node is meant to run alone.
    expect_filter: true
    expect_predictor: true

    # Names the receiver in diagnostics. Empty for `gnss` in the node's namespace.
    hardware_id: ""
