package scenarios

import (
	"slices"

	"github.com/collsim/collsim/internal/files/document"
)

// oftenSwept are keys that take one value, and that people give several.
var oftenSwept = []string{
	"ranks", "nodes", "ranks_per_node", "map_by", "progress",
	"collective", "nonblocking", "compute", "size", "count", "datatype", "op", "root", "component", "algorithm", "segment_size", "fanout", "radix",
}

// checkPlaces finds what is in the wrong part of a scenario, where the nearest
// valid name or value would only mislead. Elsewhere is the keys of the other part.
func checkPlaces[Here, There any](n *document.Node, here document.Keys[Here], elsewhere document.Keys[There], part string) error {
	for _, entry := range n.Entries {
		switch several := entry.Value.Kind == document.List || isRange(entry.Value.Text); {
		case here.Index(entry.Key) < 0 && elsewhere.Index(entry.Key) >= 0:
			return entry.Errorf("unknown key %q here; it belongs %s", entry.Key, part)
		case several && slices.Contains(oftenSwept, document.Canonical(entry.Key)):
			return entry.Value.Errorf("%s takes a single value; to try several, put it under sweep", entry.Key)
		}
	}
	return nil
}
