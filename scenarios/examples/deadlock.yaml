# The allgather in ring.star works for short blocks. Why does it hang for long
# ones? Until you fix it, this ends with exit status 1.
#
#   collsim run deadlock.yaml --html deadlock.html
#
# Look for:
# - A short message is sent eagerly: send returns at once. A long one waits for
#   its receiver, and here every rank sends before it receives.
# - The error shows the cycle, and the line of the script at which each rank waits.
#   In the report, every rank's first long message is never received.
# - Fix it. Post the receive first, with request = c.irecv(…), then send, then
#   c.wait(request); or do all three with c.sendrecv(…).
# - Then try it on many rank counts and sizes: collsim check ring.star
name: "Lesson 9: fixing a deadlock"
ranks: 4
map_by: core    # so that the pictures list the ranks in order
machine:
  mpi:                 # from these sizes on, a message waits for its receiver
    rendezvous_from: 4KiB
    blocking_rendezvous_from: 4KiB
steps:
  - collective: allgather
    script: ring.star
sweep:
  size: [1KiB, 8KiB]
