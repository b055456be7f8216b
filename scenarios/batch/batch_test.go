package batch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

func ExampleRunFile() {
	document, err := batch.RunFile(context.Background(), "../allreduce.yaml", run.Options{}, scenarios.Override{Key: "ranks", Value: "4..16"})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range document.Runs {
		step := r.Steps[1]
		fmt.Println(r.Point, step.Component, step.Messages, step.Check)
	}
	// Output:
	// ranks=4 basic 6 ok
	// ranks=8 basic 14 ok
	// ranks=16 basic 30 ok
}
