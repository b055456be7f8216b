package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim/machine"
)

// ParseCollective reads the name of a blocking collective, such as allreduce or MPI_Allreduce.
func ParseCollective(name string) (coll.Collective, error) {
	named, err := parseForm(name)
	if err == nil && named.nonblocking {
		err = fmt.Errorf("%v is non-blocking, and only blocking collectives can be used here", named)
	}
	return named.collective, err
}

// ParseOp reads a name such as sum or MPI_SUM.
func ParseOp(name string) (data.Op, error) {
	return parseName("operation", mpiName(name), name, data.Ops())
}

// ParseDatatype reads a name such as float64 or MPI_DOUBLE. C's types have the
// widths that they have on 64-bit Linux.
func ParseDatatype(name string) (data.Type, error) {
	switch plain := strings.TrimSuffix(mpiName(name), "_t"); plain {
	case "char", "unsigned_char", "uint8":
		return data.Byte, nil
	case "int", "integer", "integer4":
		return data.Int32, nil
	case "long", "long_long", "long_long_int", "integer8":
		return data.Int64, nil
	case "unsigned_long", "unsigned_long_long":
		return data.Uint64, nil
	case "float", "real", "real4":
		return data.Float32, nil
	case "double", "double_precision", "real8":
		return data.Float64, nil
	default:
		return parseName("datatype", plain, name, data.Types())
	}
}

func mpiName(name string) string { return strings.TrimPrefix(document.Canonical(name), "mpi_") }

func parseName[V fmt.Stringer](what, plain, written string, all []V) (value V, err error) {
	if i := slices.IndexFunc(all, func(v V) bool { return v.String() == plain }); i >= 0 {
		return all[i], nil
	}
	if plain == document.Canonical(written) {
		plain = written
	}
	return value, suggest.Unknown(what, plain, lists.Names(all))
}

// form is a collective, blocking or not.
type form struct {
	collective  coll.Collective
	nonblocking bool
}

func (f form) String() string { return f.collective.CallName(f.nonblocking) }

var allForms = sync.OnceValue(func() (all []form) {
	for _, nonblocking := range []bool{false, true} {
		for _, k := range coll.Collectives() {
			all = append(all, form{k, nonblocking})
		}
	}
	return all
})

// parseForm reads a name such as allreduce, iallreduce or MPI_Iallreduce.
func parseForm(name string) (form, error) {
	return parseName("collective", mpiName(name), name, allForms())
}

func forms() document.Type[form] { return document.Parsed(mpiNames(allForms()), parseForm) }

func operations() document.Type[data.Op] { return document.Parsed(mpiNames(data.Ops()), ParseOp) }

func datatypes() document.Type[data.Type] {
	return document.Parsed(mpiNames(data.Types()), ParseDatatype)
}

func mpiNames[V fmt.Stringer](all []V) document.Schema {
	return document.Schema{"type": "string", "anyOf": []document.Schema{{"enum": lists.Names(all)}, {"pattern": "^MPI_"}}}
}

// ParseMapping reads a value of mpirun's --map-by, and returns its usual spelling.
func ParseMapping(text string) (machine.Mapping, error) {
	policy, err := machine.Mapping(text).Policy()
	if unknown, is := errors.AsType[*machine.UnknownNameError](err); is {
		err = suggest.Unknown(unknown.What, unknown.Name, unknown.Valid)
	}
	return policy.Mapping(), err
}
