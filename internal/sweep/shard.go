package sweep

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/results"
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

// Part is a result, and the file that it came from.
type Part struct {
	Path string
	results.Document
}

// Merge joins all the shards of a sweep into what one run would have given. A
// whole result, on its own, is returned as it is.
func Merge(parts []Part) (results.Document, error) {
	if len(parts) == 1 && parts[0].Shard == nil {
		return parts[0].Document, nil
	}
	if err := checkComplete(parts); err != nil {
		return results.Document{}, err
	}
	total, held := parts[0].Shard.Total, 0
	for _, part := range parts {
		held += len(part.Runs)
	}
	if held != total {
		return results.Document{}, fmt.Errorf("the shards hold %d points, but the sweep has %d", held, total)
	}
	whole, seen := results.Document{Schema: results.Schema, Runs: make([]results.Run, total)}, make([]bool, total)
	for _, part := range parts {
		for place, point := range part.Shard.Points {
			if point < 0 || point >= total || seen[point] {
				return results.Document{}, fmt.Errorf("%s: point %d does not belong in this shard", part.Path, point)
			}
			whole.Runs[point], seen[point] = part.Runs[place], true
		}
	}
	return whole, nil
}

func checkComplete(parts []Part) error {
	first, paths := parts[0], map[int]string{}
	for _, part := range parts {
		s := part.Shard
		switch {
		case s == nil:
			return fmt.Errorf("%s: this is a whole result, not a shard; shards are written with --shard", part.Path)
		case Shard{s.Index, s.Count}.validate() != nil || len(s.Points) != len(part.Runs):
			return fmt.Errorf("%s: the shard is damaged", part.Path)
		case s.Of != first.Shard.Of || s.Total != first.Shard.Total || s.Command != first.Shard.Command:
			return fmt.Errorf("%s: this shard is from another scenario than %s, or was run with other options", part.Path, first.Path)
		case s.Version != first.Shard.Version:
			return fmt.Errorf("%s: this shard is from collsim %s, but %s is from %s", part.Path, s.Version, first.Path, first.Shard.Version)
		case s.Count != first.Shard.Count:
			return fmt.Errorf("%s: this is one of %d shards, but %s is one of %d", part.Path, s.Count, first.Path, first.Shard.Count)
		case paths[s.Index] != "":
			return fmt.Errorf("%s: shard %d/%d is repeated; %s has it too", part.Path, s.Index, s.Count, paths[s.Index])
		}
		paths[s.Index] = part.Path
	}
	const mostListed = 10
	var missing []string
	for i := 0; i < first.Shard.Count && len(missing) < mostListed; i++ {
		if paths[i] == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", i, first.Shard.Count))
		}
	}
	if missing != nil {
		return fmt.Errorf("shards are missing (%d of %d): run %s", first.Shard.Count-len(paths), first.Shard.Count, strings.Join(missing, ", "))
	}
	return nil
}
