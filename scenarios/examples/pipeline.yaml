# A chain of 8 ranks passes a long message along, cut into segments. How small
# should the segments be?
#
#   collsim run pipeline.yaml --html pipeline.html
#
# Look for:
# - In one piece, only one link is busy at a time, and the last rank waits for 7
#   whole transfers.
# - In segments, a rank passes one on while the next comes in. Press 5 for the
#   buffers and Space to play: the segments move down the chain as a wave.
# - Each segment pays the latency α again. Add --set segment_size=256..256KiB: the
#   curve is lowest near √(nα / ((p − 2)β)), which is 21 kB here.
name: "Lesson 3: pipelining and segment size"
ranks: 8
map_by: core    # so that the pictures list the ranks in order
machine:
  model: hockney
  latency: 1us
  bandwidth: 10GB/s
steps:
  - collective: bcast
    size: 256KiB
    algorithm: pipeline
sweep:
  segment_size: [256KiB, 64KiB, 16KiB]
