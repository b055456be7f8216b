package tuned

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
)

// describe puts the default decisions into tables for people.
func (o *Options) describe(version string) coll.Appendix {
	appendix := coll.Appendix{
		Text: fmt.Sprintf("Default decisions of Open MPI %s. Each algorithm runs from the size before it up to the next.", version),
	}
	for _, t := range o.Defaults.Tables {
		listing := coll.Listing{Heading: t.heading(), Columns: []string{"ranks", "algorithms"}}
		for i, band := range t.Bands {
			listing.Rows = append(listing.Rows, []string{t.RankRange(i), band.describe(o.Menu, t.Collective)})
		}
		appendix.Listings = append(appendix.Listings, listing)
	}
	return appendix
}

func (t *Table) heading() string {
	heading := t.Collective.String()
	if t.Ops != AnyOp {
		heading += fmt.Sprintf(", %v operations", t.Ops)
	}
	if t.Size != Unsized {
		heading += fmt.Sprintf(", by the size of %v", t.Size)
	}
	return heading
}

func (b Band) describe(menu Menu, k coll.Collective) string {
	picks := make([]string, len(b.Picks))
	for i, pick := range b.Picks {
		picks[i] = menu.Name(k, pick.Algorithm)
		if i > 0 {
			picks[i] = pick.Size.String() + " " + picks[i]
		}
	}
	return strings.Join(picks, " | ")
}
