# A broadcast of your own. Change it, and try it with: collsim check binomial.star

def bcast(c, buf, root):
    """Every rank that holds the data passes it on, so the holders double each round."""
    me = (c.rank - root) % c.size  # numbered from the root
    stride = 1
    while stride < c.size:
        if me < stride and me + stride < c.size:
            c.send(buf, (c.rank + stride) % c.size)
        elif stride <= me and me < 2 * stride:
            c.recv(buf, (c.rank - stride) % c.size)
        stride *= 2
