package sweep

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/results"
)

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
