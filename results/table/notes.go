package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
)

// notes are what does not fit in a row: fallbacks, nested calls and faults.
type notes struct {
	// brief leaves out what differs from point to point of a sweep.
	brief   bool
	texts   []string
	numbers map[string]int
}

// mark refers to the notes on a step. Equal notes share a number.
func (n *notes) mark(l line) string {
	var marks string
	for _, text := range n.on(l) {
		marks += n.refer(text)
	}
	return marks
}

func (n *notes) refer(text string) string {
	if n.numbers[text] == 0 {
		if n.numbers == nil {
			n.numbers = map[string]int{}
		}
		n.texts = append(n.texts, text)
		n.numbers[text] = len(n.texts)
	}
	return fmt.Sprintf(" [%d]", n.numbers[text])
}

func (n *notes) on(l line) (texts []string) {
	if !n.brief {
		from := l.Selected
		for _, f := range l.Fallbacks {
			texts, from = append(texts, fmt.Sprintf("%s falls back to %s: %s.", from, f.To, f.Because)), f.To
		}
		if s := l.Shared; s != nil {
			texts = append(texts, fmt.Sprintf("Through a shared segment of %v: fragments %s, flag writes %s, copied %v.",
				s.MappedBytes, Count(s.Fragments), Count(s.FlagWrites), s.BytesCopied))
		}
	}
	if l.Withdrawal != "" {
		texts = append(texts, l.Withdrawal+".")
	}
	if len(l.Nested) > 0 {
		texts = append(texts, "Calls "+DescribeCalls(l.Nested)+".")
	}
	if !n.brief && l.BusiestLink != nil {
		texts = append(texts, describeTraffic(l.Step))
	}
	if l.run.IsFolded(l.Step) {
		texts = append(texts, fmt.Sprintf("Folded: %s of the ranks stood in for all. The counts are exact, and the time is within 2%% of a full simulation.", Count(int64(l.SimulatedRanks))))
	}
	if l.Fault != "" {
		texts = append(texts, "Wrong: "+l.Fault+".")
	}
	return texts
}

func describeTraffic(s *results.Step) string {
	levels := make([]string, len(s.ByLevel))
	for i, traffic := range s.ByLevel {
		levels[i] = fmt.Sprintf("%s %v", traffic.Level, traffic.Bytes)
	}
	return fmt.Sprintf("Bytes by level: %s. Busiest link: %v %s.", strings.Join(levels, ", "), s.BusiestLink.Bytes, s.BusiestLink.Link)
}

// DescribeCalls lists nested calls in their order.
func DescribeCalls(calls []results.Call) string {
	var usual, exceptions []string
	for _, call := range calls {
		if call.Exception {
			exceptions = append(exceptions, DescribeCall(call))
		} else {
			usual = append(usual, DescribeCall(call))
		}
	}
	text := strings.Join(usual, ", then ")
	if exceptions != nil {
		text += "; on some nodes or for the last segment, " + strings.Join(exceptions, " and ")
	}
	return text
}

// DescribeCall says what served a nested call, as in "bcast within nodes (tuned binomial)".
func DescribeCall(call results.Call) string {
	component := ServedBy(call.Choice)
	if call.Level != "" { // on its own parts, a component only picks another
		component = call.Worker()
	}
	text := fmt.Sprintf("%s (%s %s", call.Name(), component, RanAs(call.Choice))
	if len(call.Nested) > 0 {
		text += ", which calls " + DescribeCalls(call.Nested)
	}
	return text + ")"
}

// A result does not say whether its machine was calibrated, so this must hold for any.
const rangeMeaning = "range: where the slowest rank's real time should lie, four times out of five. It is narrowest on a calibrated machine."

func (n *notes) write(w io.Writer, runs []results.Run, lines []line) {
	var texts []string
	for i, text := range n.texts {
		texts = append(texts, fmt.Sprintf("[%d] %s", i+1, text))
	}
	if n.brief && slices.ContainsFunc(lines, func(l line) bool { return len(l.Fallbacks) > 0 }) {
		texts = append(texts, "a → b: Open MPI selects a, which falls back to b. A run of that point alone says why.")
	}
	if slices.ContainsFunc(lines, func(l line) bool { return l.Range.IsWide() }) {
		texts = append(texts, rangeMeaning)
	}
	if text := describeFollowed(lines); text != "" {
		texts = append(texts, text)
	}
	if text := describeUnchecked(runs); text != "" {
		texts = append(texts, text)
	}
	if len(texts) > 0 {
		fmt.Fprintln(w)
	}
	for _, text := range texts {
		fmt.Fprintln(w, Plain(text))
	}
}

func describeFollowed(lines []line) string {
	var followed, checked int
	for _, l := range lines {
		if l.CheckedBy == results.ByContributions {
			followed++
		}
		if l.CheckedBy != "" {
			checked++
		}
	}
	const how = "collsim followed each rank's contribution to the result."
	switch followed {
	case 0:
		return ""
	case checked:
		return "check: the buffers are too large for real data, so " + how
	}
	return fmt.Sprintf("check: in %d of the rows the buffers are too large for real data, so %s", followed, how)
}

func describeUnchecked(runs []results.Run) string {
	unchecked := slices.DeleteFunc(slices.Clone(runs), func(r results.Run) bool { return r.Unchecked == "" })
	opening := "No data was checked"
	if slices.ContainsFunc(unchecked, results.Run.SaysHowChecked) {
		opening = "Some steps were not checked"
	}
	switch {
	case len(unchecked) == 0:
		return ""
	case len(unchecked) == len(runs) && unchecked[0].Unchecked == unchecked[len(runs)-1].Unchecked:
		return opening + ": " + unchecked[0].Unchecked + "."
	}
	return fmt.Sprintf("%s at %d of %d points. At the first of them, %s.", opening, len(unchecked), len(runs), unchecked[0].Unchecked)
}
