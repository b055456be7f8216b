// Package parallel shares a loop among the cores.
package parallel

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// Each hands the numbers below n, in order, to workers that are numbered from 0.
// It starts no more once a call has failed or the context has ended. The error is
// that of the lowest number that failed, or else the context's.
func Each(ctx context.Context, workers, n int, do func(worker, i int) error) error {
	var next atomic.Int64
	var group sync.WaitGroup
	var lock sync.Mutex
	var failure error
	failedAt := n
	for worker := range min(workers, n) {
		group.Go(func() {
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				if err := do(worker, i); err != nil {
					next.Store(int64(n))
					lock.Lock()
					if i < failedAt {
						failedAt, failure = i, err
					}
					lock.Unlock()
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(failure, ctx.Err())
}
