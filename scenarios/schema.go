package scenarios

import (
	"maps"
	"sync"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios/machines"
)

// tables are all the keys of the format.
type tables struct {
	top, placement document.Keys[draft]
	step           stepTable
}

var built struct {
	sync.Once
	tables
}

// grammar builds the tables on first use.
func grammar() *tables {
	built.Do(func() {
		built.placement, built.step = placementKeys(), stepKeys()
		built.top = topKeys(built.placement, built.step)
	})
	return &built.tables
}

// Schema is the JSON Schema of a scenario file. It has each name in its usual
// spelling, and leaves to the parser what depends on other values.
func Schema() map[string]any {
	g := grammar()
	schema := g.top.Schema()
	schema["$schema"], schema["title"] = document.Dialect, "collsim scenario"
	maps.Copy(schema["properties"].(document.Schema)[machineName].(document.Schema), machines.Schema())
	// The sweep may supply the ranks, or the nodes that give them.
	schema["required"] = []string{"steps"}
	sized := []document.Schema{{"required": []string{"ranks"}}, {"required": []string{"nodes"}}}
	schema["anyOf"] = append(sized, document.Schema{"required": []string{"sweep"}, "properties": document.Schema{"sweep": document.Schema{"anyOf": sized}}})

	swept := document.Schema{}
	for _, keys := range []document.Schema{g.step.keys.Schema(), schema} {
		for name, key := range keys["properties"].(document.Schema) {
			if name != "sweep" && name != "format" {
				swept[name] = document.Schema{"description": key.(document.Schema)["description"]}
			}
		}
	}
	sweep := schema["properties"].(document.Schema)["sweep"].(document.Schema)
	sweep["properties"], sweep["additionalProperties"] = swept, false
	sweep["patternProperties"] = document.Schema{`^[a-z_]+\.`: document.Schema{"description": "A path, such as mca.NAME, machine.PATH or steps.1.size"}}
	return schema
}
