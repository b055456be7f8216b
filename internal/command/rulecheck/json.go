package rulecheck

import (
	"encoding/json"
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

// readJSON lists the rules of a file in the format of later versions. It is
// read as YAML, which gives lines and forgives a trailing comma.
func (r *Report) readJSON(text string) error {
	root, err := document.Parse(r.Path, text)
	if err != nil {
		return err
	}
	collectives := root.Get("collectives")
	if collectives == nil || root.Get("rule_file_version") == nil {
		return root.Errorf("this is JSON, but not a rules file: that has the keys rule_file_version and collectives")
	}
	if !json.Valid([]byte(text)) {
		r.add(1, Note, "this is not strict JSON; look for a comma before a closing bracket")
	}
	for _, entry := range collectives.Entries {
		k, err := scenarios.ParseCollective(entry.Key)
		if err != nil {
			return entry.Wrap(err)
		}
		for _, band := range entry.Value.Items {
			if err := r.readJSONBand(k, band); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Report) readJSONBand(k coll.Collective, band *document.Node) (err error) {
	// What is absent or "inf" gives the value that stands for no limit.
	whole := func(n *document.Node, key string, otherwise int64) int64 {
		if n = n.Get(key); err != nil || n == nil || n.Text == "inf" {
			return otherwise
		}
		var value int64
		value, err = document.Whole[int64](0, math.MaxInt64-1).Read(n)
		return value
	}
	rules := band.Get("rules")
	if rules == nil {
		return band.Errorf("a range of communicator sizes needs the key rules")
	}
	for _, rule := range rules.Items {
		row := Row{
			Line: rule.Line, Collective: k.String(), SizeMeans: tuned.RuleMeasure(k).String(),
			Ranks: int(whole(band, "comm_size_min", 0)), RanksBelow: int(whole(band, "comm_size_max", -1) + 1),
			Size: sim.Bytes(whole(rule, "msg_size_min", 0)), SizeBelow: sim.Bytes(whole(rule, "msg_size_max", -1) + 1),
			Fanout: int32(whole(rule, "faninout", 0)), MaxRequests: int32(whole(rule, "reqs", 0)),
			Algorithm: r.menu.Name(k, 0),
		}
		if algorithm := rule.Get("alg"); algorithm != nil {
			// Later versions have algorithms that this one lacks.
			row.Algorithm = algorithm.Text
			if number, unknown := r.menu.Number(k, algorithm.Text); unknown == nil {
				row.Number, row.Algorithm = number, r.menu.Name(k, number)
			}
		}
		r.Rows = append(r.Rows, row)
	}
	return err
}
