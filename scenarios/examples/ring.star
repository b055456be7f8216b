# An allgather with a fault: it works for short blocks, and deadlocks for long
# ones. Find out why with: collsim check ring.star

def allgather(c, send, recv):
    """Blocks go round a ring: in each round a rank passes on the one that it got last."""
    right, left = (c.rank + 1) % c.size, (c.rank - 1) % c.size
    c.copy(recv.block(c.rank), send)
    for round in range(c.size - 1):
        c.send(recv.block((c.rank - round) % c.size), right)
        c.recv(recv.block((left - round) % c.size), left)
