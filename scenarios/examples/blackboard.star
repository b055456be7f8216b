# A broadcast through shared memory, for ranks on one node.

def bcast(c, buf, root, segment_size = 8192):
    """The root writes pieces onto a shared board and counts them in a flag; all others read along."""
    shared = c.shared(buf, slots = 1, flags = 1)
    board, written = shared.slots[0], shared.flags[0]
    count = 0
    for mine, public in zip(buf.segments(segment_size), board.segments(segment_size)):
        count += 1
        if c.rank == root:
            c.copy(public, mine)
            c.set(written, count)
        else:
            c.spin(written, count)  # until it is at least that
            c.copy(mine, public)
