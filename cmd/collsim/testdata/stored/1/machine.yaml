# Written by collsim calibrate.
# Error on the 18 rows that were fitted: median 0.0%, 90th percentile 39.0%
# (at the start: median 34.4%, 90th percentile 91.7%). Expect more on other rows: see collsim validate.
#
# measured:  read off ping-pong times      fitted: moved to match the other rows
# estimated: follows from related values   given, default: the data did not change it
format: 1
source: "Fitted to p2p.csv"
model: hierarchical
latency: 2.001us                 # measured
bandwidth: 10GB/s                # measured

node:
  sockets: 2                     # default
  numa_per_socket: 1             # default
  l3_per_numa: 1                 # default
  cores_per_l3: 2                # given

network:
  curve:                         # measured
    1: 2.0001us
    16: 2.0016us
    256: 2.0256us
    4KiB: 2.4096us
    64KiB: 8.5536us
    1MiB: 106.8576us
  protocol_cost: 1               # measured
  send_overhead: 300.1ns         # estimated
  receive_overhead: 200.1ns      # estimated
  copy_rate: 6GB/s               # default
  nics: 1                        # default
  nic_capacity: 1                # default
  duplex: 1.8                    # default
  topology: fat_tree             # default
  nodes_per_switch: 16           # default
  switches_per_group: 0          # default
  hop_latency: 250ns             # default
  group_latency: 0ns             # default
  oversubscription: 1            # default
  group_oversubscription: 1      # default

levels:
  node:
    curve:                       # measured
      1: 0.5002us
      16: 0.5032us
      256: 0.5512us
      4KiB: 1.3192us
      64KiB: 13.6072us
      1MiB: 210.2152us
    latency: 501.6ns             # measured
    step: 100.8ns                # measured
    eager_bandwidth: 5GB/s       # measured
    setup: 2us                   # default
    bandwidth: 16.91GB/s         # default
  l3:
    curve:                       # measured
      1: 0.2501us
      16: 0.2516us
      256: 0.2756us
      4KiB: 0.6596us
      64KiB: 6.8036us
      1MiB: 105.1076us
    latency: 250.8ns             # measured
    step: 50.4ns                 # measured
    eager_bandwidth: 10GB/s      # measured
    setup: 2us                   # default
    bandwidth: 16.91GB/s         # default

shared_memory:
  sender_latency_share: 0.3      # default
  sender_copy_share: 0.6         # default
  writer_switch: 0.2             # default
  crowding: 0.9                  # default
  congestion: 0.8                # default
  eager_traffic: 1.5             # default
  fresh_data: 1                  # default
  fresh_data_hold: 0.7           # default
  setup_hold: 0.15               # default
  cross_socket: 1.6              # default

caches:
  atomic: 5ns                    # default
  overlap: 3                     # default
  copy_start: 15ns               # default
  node:
    latency: 140ns               # default
    read_rate: 5GB/s             # default
    write_rate: 5GB/s            # default
  l3:
    latency: 45ns                # default
    read_rate: 12GB/s            # default
    write_rate: 12GB/s           # default

memory:
  bandwidth: 50GB/s              # default
  copy_rate: 20GB/s              # default
  reduce_rate: 10GB/s            # default
  work_start: 35ns               # default
  cache_per_core: 2MiB           # default
  uncached_rate: 7GB/s           # default
  dram_bandwidth: 35GB/s         # default
  map_from: 32MiB                # default
  map_rate: 2.5GB/s              # default

mpi:
  rendezvous_from: 16KiB         # default
  blocking_rendezvous_from: 256KiB # default
  call_overhead: 30ns            # default
