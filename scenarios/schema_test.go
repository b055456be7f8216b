package scenarios_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/machines"
)

// validator checks YAML with an independent implementation of JSON Schema.
func validator(t *testing.T, schema map[string]any) func(text string) error {
	decode := func(text []byte, err error) any {
		require.NoError(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		require.NoError(t, err)
		return value
	}
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", decode(json.Marshal(schema))))
	compiled, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return func(text string) error { return compiled.Validate(decode(yaml.YAMLToJSON([]byte(text)))) }
}

func TestSchemasAcceptWhatIsShipped(t *testing.T) {
	validate := validator(t, scenarios.Schema())
	for _, example := range scenarios.Examples() {
		assert.NoError(t, validate(string(example.Files[0].Text)), example.Name)
	}
	validate = validator(t, machines.FileSchema())
	presets, _ := filepath.Glob("machines/presets/*.yaml")
	require.NotEmpty(t, presets)
	for _, path := range presets {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NoError(t, validate(string(text)), path)
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	const steps = "steps: [{collective: bcast}]\n"
	validate := validator(t, scenarios.Schema())
	for _, text := range []string{
		steps, steps + "sweep: {ranks: [2]}", steps + "sweep: {size: [2]}", steps + "ranks: 0", steps + "ranks: 2.5", "ranks: 2\nsteps: []",
		steps + "nodes: 2", steps + "nodes: 0", steps + "sweep: {nodes: [2]}", steps + "ranks_per_node: 2",
		steps + "nodes: 2\nmap_by: ppr:4:node:PE=8", steps + "nodes: 2\nmap_by: socket:PE=2,span", steps + "nodes: 2\nmap_by: ppr:0:node",
		steps + "ranks: 2\nrnaks: 2", steps + "ranks: 2\nformat: 1", steps + "ranks: 2\nformat: 2", steps + "ranks: 2\nmap_by: rack", steps + "ranks: 2\nmeasure: pico",
		steps + "ranks: 2\nmachine: {model: hockney, latency: 1us}", steps + "ranks: 2\nmachine: {model: hockney, latency: 1}",
		steps + "ranks: 2\nmachine: {node: {socket: 2}}", steps + "ranks: 2\nmca: {coll_sm_priority: 1}", steps + "ranks: 2\nmca: 1",
		steps + "ranks: 2\ncommunicators: {c: {}}", steps + "ranks: 2\ncommunicators: {c: {cart: {periods: [true]}}}",
		sweepOf("collective: bcast", "mca.coll: [basic], size: 8..64"), sweepOf("collective: bcast", "sise: 8"),
		withStep("collective: MPI_Reduce, size: 4 KiB, datatype: MPI_DOUBLE, op: max, root: 1, in_place: true"),
		withStep("collective: bcast, algorithm: 7, radix: 2, segment_size: 1K, component: tuned"),
		withStep("collective: gatherv, counts: [1, 2, 3, 4]"), withStep("collective: gatherv, counts: [1, 2, 3, -4]"),
		withStep("collective: broadcast"), withStep("collective: bcast, count: 1.5"), withStep("collective: bcast, size: -8"),
		withStep("collective: bcast, cuont: 1"), withStep("collective: reduce, op: avg"), withStep("collective: reduce, in_place: maybe"),
		withStep("compute: 5us"), withStep("compute: 5"), withStep("compute: 0"),
	} {
		_, parseErr := first(text)
		schemaErr := validate(text)
		assert.Equal(t, parseErr == nil, schemaErr == nil, "%s\nparser: %v\nschema: %v", text, parseErr, schemaErr)
	}
}
