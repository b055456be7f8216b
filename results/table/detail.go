package table

import (
	"fmt"
	"io"
	"strconv"
	"strings"
)

// writeDetail lists what each rank did in a step, if that was recorded.
func writeDetail(w io.Writer, l line, style Style) {
	if l.Detail == nil {
		return
	}
	title := fmt.Sprintf("Step %d, %s", l.number, l.Collective)
	if len(l.run.Point) > 0 {
		title += ", at " + l.run.Point.String()
	}
	fmt.Fprintf(w, "\n%s\n", Plain(title))
	g := Grid{Columns: []Column{{"rank", true}, {"crc32", false}, {"output", false}, {"sends (to:bytes)", false}, {"receives (from:bytes)", false}}}
	for rank := range l.Sends {
		var checksum string
		if sum := at(l.CRC32, rank); sum != nil {
			checksum = *sum
		}
		output := strings.TrimPrefix(string(at(l.Output, rank)), "null")
		g.Add(strconv.Itoa(rank), checksum, output, postings(l.Sends[rank]), postings(at(l.Recvs, rank)))
	}
	g.Write(w, style)
	if l.SegmentDataCRC32 != "" {
		fmt.Fprintf(w, "sm's segment has %d bytes; the crc32 of its fragments is %s.\n", l.SegmentBytes, l.SegmentDataCRC32)
	}
}

func at[T any](list []T, i int) (item T) {
	if i < len(list) {
		return list[i]
	}
	return item
}

// postings counts repeats, and stops at what a line can hold; JSON has the rest.
func postings(list [][2]int64) string {
	const most = 8
	var parts []string
	for len(list) > 0 && len(parts) < most {
		repeats := 1
		for repeats < len(list) && list[repeats] == list[0] {
			repeats++
		}
		part := strings.Replace(fmt.Sprintf("%d:%d", list[0][0], list[0][1]), "-1:", "any:", 1)
		if repeats > 1 {
			part += fmt.Sprintf("×%d", repeats)
		}
		parts, list = append(parts, part), list[repeats:]
	}
	if len(list) > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", len(list)))
	}
	return strings.Join(parts, " ")
}
