package measured

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkLargeCSV(b *testing.B) {
	var text strings.Builder
	text.WriteString("collective,algorithm,ranks,nodes,map_by,bytes,latency_us,statistic\n")
	for i := range 300_000 {
		fmt.Fprintf(&text, "bcast,%s,%d,2,core,%d,%.2f,avg\n", []string{"0", "3", "binomial"}[i%3], 2+i/3%127, 1<<(i/381%21), 1+float64(i)/7)
	}
	b.ReportAllocs()
	for b.Loop() {
		_, err := parse(text.String(), nil)
		require.NoError(b, err)
	}
}
