# How an all-to-all scales, and what a network four times as fast would gain.
# Try: collsim run scaling.yaml --plot scaling.svg
name: All-to-all on two networks
steps:
  - collective: alltoall
    size: 4KiB
sweep:
  machine.bandwidth: [100Gb/s, 400Gb/s]
  ranks: 8..512
baseline: machine.bandwidth   # compare each point with the first bandwidth
data: none                    # the same times, without moving real bytes
