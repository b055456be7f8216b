package scenarios

import (
	"github.com/collsim/collsim/algorithms/script"
	"github.com/collsim/collsim/internal/files/document"
)

// readScript gives the step the user's own algorithm. The name "default" gives
// it none, so that a sweep can put a script beside what Open MPI would run.
func (s *stepDraft) readScript(n *document.Node) error {
	type scriptKey string
	if document.Canonical(n.Text) == defaultName {
		return nil
	}
	if s.Forcing.Algorithm != "" {
		return n.Errorf("a step has either a script or an algorithm, not both")
	}
	f := s.scenario.file
	path, text, err := f.readNamed(n)
	if err != nil {
		return err
	}
	parsed, err := cached(f, scriptKey(path), func() (*script.Script, error) { return script.Parse(path, text, f.memory) })
	if err != nil {
		return err
	}
	if s.Nonblocking {
		s.scenario.failPoint(n.Errorf("a script cannot serve %s: scripts are for blocking collectives only", s.CallName()))
		return nil
	}
	s.Custom, err = parsed.Algorithm(s.Collective)
	return n.Wrap(err)
}
