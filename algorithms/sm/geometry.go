package sm

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
)

// geometry is the coll_sm parameters, after Open MPI has adjusted them.
type geometry struct {
	control  sim.Bytes // control_size
	fragment sim.Bytes // fragment_size
	sets     int       // comm_in_use_flags
	slots    int       // comm_num_segments; a slot holds one fragment of each rank
	degree   int       // tree_degree
}

var defaults = geometry{control: 4096, fragment: 8192, sets: 2, slots: 8, degree: 4}

const (
	maxDegree = 255
	// maxFragments is collsim's limit, as it keeps track of each one in the segment.
	maxFragments = 1 << 20
)

func readGeometry(env coll.Env) (geometry, error) {
	get := func(name string) int { return env.MCA.Int("coll_sm_" + name) }
	control := get("control_size")
	if control < 1 {
		return geometry{}, fmt.Errorf("%s: coll_sm_control_size is %d, but Open MPI divides by it and lays out memory with it: it must be positive",
			env.MCA.Source("coll_sm_control_size"), control)
	}
	sets := max(get("comm_in_use_flags"), 2)
	g := geometry{
		control:  sim.Bytes(control),
		fragment: sim.Bytes(roundUp(get("fragment_size"), control)),
		sets:     sets,
		slots:    roundUp(max(get("comm_num_segments"), sets), sets),
		degree:   min(get("tree_degree"), control, maxDegree),
	}
	asked := get("tree_degree")
	if asked > g.degree {
		env.Warn(fmt.Sprintf("coll_sm_tree_degree is lowered from %d to %d: it cannot exceed coll_sm_control_size or %d", asked, g.degree, maxDegree))
	}
	return g, nil
}

func roundUp(n, unit int) int {
	if n%unit == 0 {
		return n
	}
	return n + unit - n%unit
}

func (g geometry) tuning() coll.Tuning {
	return coll.Tuning{SegmentSize: g.fragment, Fanout: int32(g.degree)}
}

// bytes is the size that Open MPI asks for. That allows for only one rank's
// barrier area, and makes up for it with twice the control words.
func (g geometry) bytes(ranks int) sim.Bytes {
	return (barrierUnits+sim.Bytes(g.sets))*g.control + sim.Bytes(g.slots*ranks)*(2*g.control+g.fragment)
}

// check returns why no collective can run.
func (g geometry) check(ranks int) error {
	switch {
	case g.degree < 1:
		return fmt.Errorf("coll_sm_tree_degree is %d, and Open MPI would crash building the tree: it must be at least 1", g.degree)
	case g.fragment < 1:
		return fmt.Errorf("coll_sm_fragment_size is %d, and Open MPI would never get through the data: it must be at least 1", g.fragment)
	case (barrierUnits-g.slots)*ranks >= barrierUnits:
		return fmt.Errorf("with %d segments and %d ranks Open MPI would write past the end of its mapping, "+
			"which has room for only one rank's barrier area: set coll_sm_comm_num_segments to at least %d", g.slots, ranks, barrierUnits)
	case float64(g.slots)*float64(ranks)*float64(2*g.control+g.fragment) > float64(shmmodel.MaxBytes) || g.bytes(ranks) > shmmodel.MaxBytes:
		return fmt.Errorf("%d segments with fragments of %v for %d ranks take more than the limit of %v: "+
			"lower coll_sm_comm_num_segments or coll_sm_fragment_size", g.slots, g.fragment, ranks, shmmodel.MaxBytes)
	case g.slots*ranks > maxFragments:
		return fmt.Errorf("%d segments for %d ranks are more than the limit of %d fragments: lower coll_sm_comm_num_segments", g.slots, ranks, maxFragments)
	}
	return nil
}
