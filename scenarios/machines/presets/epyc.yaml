name: epyc
description: Two EPYC sockets of 64 cores, four NUMA domains each (Rome; rates are an estimate)
source: Latencies measured with Open MPI on ORFEO, github.com/dododevs/units-hpc-final. Rates are an estimate.
node: {sockets: 2, numa_per_socket: 4, l3_per_numa: 4, cores_per_l3: 4}
levels:
  l3: {latency: 140ns, eager_bandwidth: 16GB/s}
  numa: {latency: 350ns, eager_bandwidth: 4.5GB/s}
  socket: {latency: 410ns, eager_bandwidth: 3.7GB/s}
  node: {latency: 650ns, eager_bandwidth: 1.9GB/s}
