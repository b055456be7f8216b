package sweep

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxShards is the limit on the shards of a sweep.
const MaxShards = 100_000

// Shard is part Index, from 0, of Count. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads "K/N", or "slurm" for this task's place in its job array.
func ParseShard(text string, getenv func(string) string) (Shard, error) {
	if strings.EqualFold(text, "slurm") {
		return shardOfArray(getenv)
	}
	k, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(k)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil {
		return Shard{}, fmt.Errorf("%q is not a shard: write K/N, such as 0/4, or slurm", text)
	}
	return Shard{index, count}, Shard{index, count}.validate()
}

func (s Shard) validate() error {
	switch {
	case s.Count < 1 || s.Count > MaxShards:
		return fmt.Errorf("there can be 1 to %d shards, not %d", MaxShards, s.Count)
	case s.Index < 0 || s.Index >= s.Count:
		return fmt.Errorf("there is no shard %d: the %d shards are numbered from 0 to %d", s.Index, s.Count, s.Count-1)
	}
	return nil
}

func shardOfArray(getenv func(string) string) (Shard, error) {
	var id, count, first, last int
	for name, value := range map[string]*int{"ID": &id, "COUNT": &count, "MIN": &first, "MAX": &last} {
		var err error
		if *value, err = strconv.Atoi(getenv("SLURM_ARRAY_TASK_" + name)); err != nil {
			return Shard{}, errors.New("this is not a task of a Slurm job array; submit it with sbatch --array")
		}
	}
	if count == 1 || first > 1 {
		return Shard{}, errors.New(`this job array has one task, or does not start at 0 or 1, so it may repeat only part of another; ` +
			`give the number of shards N yourself, as in --shard "$SLURM_ARRAY_TASK_ID"/N for an array from 0`)
	}
	step := max(1, (last-first)/max(1, count-1))
	if first+(count-1)*step != last || (id-first)%step != 0 {
		return Shard{}, errors.New("the tasks of the job array are not evenly spaced; write the shard as K/N")
	}
	shard := Shard{(id - first) / step, count}
	return shard, shard.validate()
}

// choose lists the shard's points. Each point, from the costliest down, goes to
// the shard that has the least so far.
func (s Shard) choose(costs []cost) []int {
	order := make([]int, len(costs))
	for i := range order {
		order[i] = i
	}
	if s.Count <= 1 {
		return order
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b].work, costs[a].work) })
	shards, mine := make(loads, s.Count), []int{}
	for i := range shards {
		shards[i].shard = i
	}
	for _, point := range order {
		if shards[0].shard == s.Index {
			mine = append(mine, point)
		}
		shards[0].work += float64(costs[point].work)
		heap.Fix(shards, 0)
	}
	slices.Sort(mine)
	return mine
}

// loads is a heap of fixed length.
type loads []struct {
	work  float64
	shard int
}

func (l loads) Len() int      { return len(l) }
func (l loads) Swap(i, j int) { l[i], l[j] = l[j], l[i] }
func (l loads) Push(any)      {}
func (l loads) Pop() any      { return nil }
func (l loads) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(l[i].work, l[j].work), l[i].shard-l[j].shard) < 0
}
