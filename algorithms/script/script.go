// Package script turns a Starlark file into algorithms, so that one can be
// written without a Go toolchain. docs/scripts.md is its manual.
//
// A script reaches nothing but its rank's operations: no files, no network, no
// clock and no other script.
package script

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

// MaxSize is the limit on a script's text.
const MaxSize = sim.MiB

// Script is the algorithms of one file: a function for each collective, named
// after it. They are safe for concurrent use.
type Script struct {
	Path       string
	Algorithms []*coll.Algorithm
}

// Parse compiles a script and runs its top level, within the memory, which may be nil.
// The path is only its name.
func Parse(path, text string, memory quota.Check) (*Script, error) {
	if len(text) > int(MaxSize) {
		return nil, fmt.Errorf("%s: the script is larger than the limit of %v", path, MaxSize)
	}
	globals, err := execute(path, text, memory)
	if err != nil {
		return nil, err
	}
	s := &Script{Path: path}
	for _, k := range coll.Collectives() {
		if f, defined := globals[k.String()].(*starlark.Function); defined {
			a, err := newAlgorithm(path, k, f)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, f.Position().Line, err)
			}
			s.Algorithms = append(s.Algorithms, a)
		}
	}
	if s.Algorithms == nil {
		return nil, fmt.Errorf("%s: no function is named after a collective, as in def bcast(c, buf, root)%s", path, nearMiss(globals))
	}
	return s, nil
}

// Algorithm is the script's function for a collective.
func (s *Script) Algorithm(k coll.Collective) (*coll.Algorithm, error) {
	var others []string
	for _, a := range s.Algorithms {
		if a.Collective == k {
			return a, nil
		}
		others = append(others, a.Collective.String())
	}
	return nil, fmt.Errorf("%s has no function named %v, only %s", s.Path, k, strings.Join(others, ", "))
}

func execute(path, text string, memory quota.Check) (starlark.StringDict, error) {
	options := syntax.FileOptions{Set: true, While: true, Recursion: true, TopLevelControl: true, GlobalReassign: true}
	file, err := options.Parse(path, text, 0)
	if err != nil {
		return nil, err
	}
	for _, statement := range file.Stmts {
		if load, is := statement.(*syntax.LoadStmt); is {
			return nil, fmt.Errorf("%v: a script cannot load other files", load.Load)
		}
	}
	meterGrowth(file)
	names := predeclared()
	program, err := starlark.FileProgram(file, names.Has)
	if list, is := errors.AsType[resolve.ErrorList](err); is {
		return nil, list[0]
	} else if err != nil {
		return nil, err
	}
	thread := newMeter(baseSteps, memory).thread
	thread.Print = func(*starlark.Thread, string) { thread.Cancel("print works only inside a function") }
	globals, err := program.Init(thread, names)
	if err != nil {
		line, cause := locate(err)
		return nil, fmt.Errorf("%s:%d: %s", path, line, cause)
	}
	globals.Freeze()
	return globals, nil
}

func predeclared() starlark.StringDict {
	return starlark.StringDict{
		"ROOT":      mpiRoot,
		"require":   starlark.NewBuiltin("require", require),
		countName:   starlark.NewBuiltin(countName, count),
		operandName: starlark.NewBuiltin(operandName, newOperand),
	}
}

// locate is the line at which a script stopped, and why.
func locate(err error) (line int, cause string) {
	stopped, is := errors.AsType[*starlark.EvalError](err)
	if !is {
		return 0, err.Error()
	}
	for _, frame := range slices.Backward(stopped.CallStack) {
		if line = int(frame.Pos.Line); line > 0 {
			break
		}
	}
	return line, strings.TrimPrefix(strings.TrimPrefix(stopped.Msg, "Starlark computation cancelled: "), "fail: ")
}

func nearMiss(globals starlark.StringDict) string {
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(globals))) {
		if _, isFunction := globals[name].(*starlark.Function); isFunction {
			return fmt.Sprintf("; should %s be %s?", name, suggest.Nearest(name, lists.Names(coll.Collectives())))
		}
	}
	return ""
}

func newAlgorithm(path string, k coll.Collective, f *starlark.Function) (*coll.Algorithm, error) {
	wanted, err := parametersOf(k, f)
	if err != nil {
		return nil, err
	}
	idea, _, _ := strings.Cut(strings.TrimSpace(f.Doc()), "\n\n")
	a := &coll.Algorithm{
		Collective: k, File: path,
		Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
		Idea: strings.Join(strings.Fields(idea), " "),
		Run:  func(c coll.Comm, args coll.Args) { newCall(c, k, args).run(path, f, wanted) },
	}
	for _, p := range wanted {
		a.Knobs |= p.knob
	}
	return a, nil
}

// Unsupported is a call that a script has declined, with require.
type Unsupported struct {
	Where   string // file and line
	Because string
}

func (e *Unsupported) Error() string { return fmt.Sprintf("%s requires %s", e.Where, e.Because) }

func require(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var condition starlark.Value
	var what string
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "condition", &condition, "what", &what); err != nil || condition.Truth() {
		return starlark.None, err
	}
	at := thread.CallFrame(1).Pos
	return nil, &Unsupported{fmt.Sprintf("%s:%d", at.Filename(), at.Line), what}
}
