package coll

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim/machine"
)

// maxPriority is what any higher bid counts as.
const maxPriority = 100

// Framework is the components of one run.
type Framework struct {
	library    *Library
	components []*Component
	env        Env
	placement  *machine.Placement
	contexts   *ranks.Contexts
	queries    []Query // by component; nil if it is not loaded
	absent     []string
	// A component that only a step asks for serves only that step.
	onlyIfPreferred []bool
	bids            map[*ranks.Group][]Bid
	tables          map[tableKey]*Table
	withdrawals     map[*ranks.Group][]*Withdrawal
	layouts         map[*ranks.Group]*Layout
	splits          map[splitKey]*parts
	origins         map[*ranks.Group]origin
}

type tableKey struct {
	group       *ranks.Group
	preferred   string
	withdrawals int // so far
}

// Open loads the components that the coll parameter allows. Preferred lists
// those that steps ask for by name. Contexts are those of the run's communicators.
func (l *Library) Open(env Env, placement *machine.Placement, contexts *ranks.Contexts, preferred []string) (*Framework, error) {
	list := ReadList(env.MCA)
	if err := list.check(l); err != nil {
		return nil, fmt.Errorf("%s: %w", env.MCA.Source("coll"), err)
	}
	for _, note := range env.MCA.Notes() {
		env.Warn(note)
	}
	list.warnOfUnknown(l, env)
	for _, c := range l.Components {
		if c.Essential && !list.Allows(c.Name) {
			env.Warn(fmt.Sprintf("%s: mpirun would need %s in the coll list; without it MPI_Init fails", env.MCA.Source("coll"), c.Name))
		}
	}
	env.Library = l.Title
	c := l.withUnmodelled(env.MCA, list)
	f := &Framework{
		library: l, components: c, env: env, placement: placement, contexts: contexts,
		queries: make([]Query, len(c)), absent: make([]string, len(c)), onlyIfPreferred: make([]bool, len(c)),
		bids: map[*ranks.Group][]Bid{}, tables: map[tableKey]*Table{}, withdrawals: map[*ranks.Group][]*Withdrawal{},
		layouts: map[*ranks.Group]*Layout{}, splits: map[splitKey]*parts{}, origins: map[*ranks.Group]origin{},
	}
	for i, component := range c {
		if !list.Allows(component.Name) {
			f.absent[i] = "the coll list leaves it out"
			continue
		}
		if component.OnRequest && !list.asksFor(component.Name) && !f.isSetUp(component) {
			f.absent[i], f.onlyIfPreferred[i] = "it loads only when it is named", true
			if !slices.Contains(preferred, component.Name) {
				continue
			}
		}
		var err error
		if f.queries[i], err = component.Open(env); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// isSetUp reports whether the user has set some parameter of a component.
func (f *Framework) isSetUp(c *Component) bool {
	return slices.ContainsFunc(c.Parameters, func(p mca.Parameter) bool { return f.env.MCA.Source(p.Name) != "" })
}

// Select enables the components that bid for a communicator, from the lowest
// priority to the highest, and each takes over the collectives that it has. A
// preferred component, if not "", goes last whatever its priority, even if it has withdrawn.
func (f *Framework) Select(g *ranks.Group, preferred string) (*Table, error) {
	withdrawals := f.withdrawals[g.Local()]
	key := tableKey{g, preferred, len(withdrawals)}
	if t, done := f.tables[key]; done {
		return t, nil
	}
	from := f.origins[g]
	t := &Table{framework: f, group: g, level: from.level}
	var bidders []int
	bids := f.query(g)
	standings := make([]Standing, len(bids))
	for i, bid := range bids {
		s := &standings[i]
		*s = Standing{Component: f.components[i].Name, Priority: min(bid.Priority, maxPriority), Declined: bid.Declined}
		if s.Component != preferred && !g.IsInter() {
			s.withdrawals = withdrawals
		}
		switch {
		case f.queries[i] == nil || f.onlyIfPreferred[i] && s.Component != preferred:
			s.Declined = f.absent[i]
		case slices.Contains(from.splitters, s.Component) && s.Component != preferred:
			s.Declined = "it made this communicator by splitting another"
		case s.Declined == "" && s.Priority < 0:
			s.Declined = "its priority is negative"
		}
		if s.Declined == "" {
			bidders = append(bidders, i)
		} else {
			t.Standings = append(t.Standings, *s)
		}
	}

	order := func(i int) int {
		if standings[i].Component == preferred {
			return maxPriority + 1
		}
		return standings[i].Priority
	}
	tie := func(i int) int { return f.library.placeInTie(standings[i].Component) }
	slices.SortStableFunc(bidders, func(i, j int) int { return cmp.Or(order(i)-order(j), tie(i)-tie(j)) })
	for _, i := range bidders {
		t.enable(&standings[i], bids[i])
		t.Standings = append(t.Standings, standings[i])
		f.logSelection(g, standings[i])
	}

	if err := t.complete(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.whatRemovedBasic(), err)
	}
	if g.IsInter() {
		var err error
		if t.local, err = f.Select(g.Local(), ""); err != nil {
			return nil, err
		}
	}
	f.tables[key] = t
	return t, nil
}

// whatRemovedBasic is the source of the setting to blame for a collective that nothing serves.
func (f *Framework) whatRemovedBasic() string {
	const priority = "coll_basic_priority"
	if source := f.env.MCA.Source(priority); source != "" && f.env.MCA.Int(priority) < 0 {
		return source
	}
	return cmp.Or(f.env.MCA.Source("coll"), "the library")
}

func (f *Framework) query(g *ranks.Group) []Bid {
	if _, asked := f.bids[g]; !asked {
		comm, bids := Communicator{g, f.onOneNode(g), f}, make([]Bid, len(f.queries))
		for i, query := range f.queries {
			if query != nil {
				bids[i] = query(comm)
			}
		}
		f.bids[g] = bids
	}
	return f.bids[g]
}

func (f *Framework) onOneNode(g *ranks.Group) bool {
	for rank := range g.Size() {
		if f.placement.Level(g.WorldRank(0), g.WorldRank(rank)) == machine.Network {
			return false
		}
	}
	return true
}

func (f *Framework) logSelection(g *ranks.Group, s Standing) {
	if f.env.MCA.Int("coll_base_verbose") < 9 {
		return
	}
	outcome := "enabled"
	if s.Declined != "" {
		outcome = "disabled: " + s.Declined
	}
	f.env.Log(fmt.Sprintf("coll: communicator of %d ranks: %s, priority %d, %s", g.Size(), s.Component, s.Priority, outcome))
}
