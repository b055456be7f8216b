# Algorithms that between them use every operation.

def barrier(c):
    shared = c.shared(flags = 1)
    c.add(shared.flags[0])
    c.spin(shared.flags[0], c.size, exactly = True)

def allreduce(c, send, recv, op):
    """A ring: a reduce-scatter, then an allgather.

    This paragraph is not part of the idea."""
    require(op.commutative, "a commutative operation")
    right, left = (c.rank + 1) % c.size, (c.rank - 1) % c.size
    c.copy(recv, send)
    parts = recv.divide(c.size)
    incoming = c.alloc(recv, len(parts.block(0)))
    for i in range(c.size - 1):
        mine = parts.block((left - i) % c.size)
        c.sendrecv(parts.block((c.rank - i) % c.size), right, incoming, left)
        c.combine(op, incoming[:len(mine)], mine)
    for i in range(c.size - 1):
        c.sendrecv(parts.block((right - i) % c.size), right, parts.block((c.rank - i) % c.size), left, tag = 1)

def reduce(c, send, recv, op, root):
    shared = c.shared(send, slots = c.size, flags = c.size)
    c.copy(shared.slots[c.rank], send)
    c.set(shared.flags[c.rank])
    if c.rank == root:
        for flag in shared.flags:
            c.spin(flag)
        c.copy(recv, shared.slots[-1])
        for rank in reversed(range(c.size - 1)):
            c.combine(op, shared.slots[rank], recv)

def bcast(c, buf, root, segment_size):
    right, left = (c.rank + 1) % c.size, (c.rank - 1) % c.size
    sends = []
    for piece in buf.segments(segment_size):
        c.recv(piece, None if c.rank == root else left)
        sends.append(c.issend(piece, None if right == root else right))
    c.wait(sends)

def gather(c, send, recv, root):
    if c.rank != root:
        c.ssend(send, root)
        return
    c.copy(recv.block(root), send)
    requests = [c.irecv(recv.block(r), r) if r != root else None for r in range(c.size)]
    while c.wait_any(requests) != None:
        c.compute(0.5)

def gatherv(c, send, recv, root):
    request = c.isend(send, root, tag = 1) if c.rank != root else None
    if c.rank != root:
        c.send(None, root)
    else:
        c.copy(recv.block(root), send)
        for _ in range(c.size - 1):
            ready = c.recv(None)
            c.recv(recv.block(ready), ready, tag = 1)
    c.wait(request)

def alltoallv(c, send, recv, in_place):
    if in_place:
        send = c.alloc(send)
        c.copy(send, recv)
    c.wait([c.irecv(recv.block(r), r) for r in range(c.size)], [c.isend(send.block(r), r) for r in range(c.size)])

def neighbor_alltoall(c, send, recv):
    c.wait([start(buf.block(i), rank) for start, buf in [(c.irecv, recv), (c.isend, send)] for i, rank in enumerate(c.neighbors)])

def allgather(c, send, recv):
    c.gather(send, recv if c.rank == 0 else None, 0)
    c.bcast(recv, 0)

def scatter(c, send, recv, root):
    everything = send if c.rank == root else c.alloc(send)
    c.bcast(everything, root)
    c.copy(recv, everything.blocks(c.rank, c.rank + 1))
